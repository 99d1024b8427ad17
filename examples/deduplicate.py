"""De-duplicate one list: keep a row for each customer, and add up what each has spent."""

import pandas as pd

from tfidf_c import resolve

customers = pd.DataFrame(
    [
        ("Maple Bakery Ltd", "Leeds", 120),
        ("Harbor Garage", "Hull", 80),
        ("MAPLE BAKERY LTD.", "Leeds", 45),
        ("Harbour Garage", "Hull", 300),
        ("Maple Bakery Ltd", "York", 60),
        ("青松茶叶有限公司", "Hull", 75),
        ("青松茶叶公司", "Hull", 20),
    ],
    columns=["name", "city", "spent"],
)

found = resolve(customers, ["name"], keys="city")
merged = customers.groupby(found.label).agg({"name": "first", "city": "first", "spent": "sum"})
print(merged.to_string(index=False))

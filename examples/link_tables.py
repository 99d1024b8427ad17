"""Link two tables: find each invoice's supplier, though the names are typed differently."""

import pandas as pd

from tfidf_c import match

suppliers = pd.DataFrame(
    {"id": ["S1", "S2", "S3"], "name": ["Maple Bakery Ltd", "Harbor Garage", "Café Zürich"]}
)
invoices = pd.DataFrame(
    {"payee": ["CAFE ZURICH", "Mapel Bakery", "Dune Travel"], "amount": [18.5, 42.0, 310.0]}
)

found = match(invoices["payee"], suppliers["name"], threshold=0.4)
table = found.to_pandas(invoices, suppliers, unmatched=True)
print(table.drop(columns=["left", "right"]).round(2).to_string(index=False))

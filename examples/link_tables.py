"""Link two tables: find each invoice's supplier, though the names are typed differently."""

import pandas as pd

from tfidf_c import link

suppliers = pd.DataFrame(
    {
        "id": ["S1", "S2", "S3"],
        "name": ["Maple Bakery Ltd", "Harbor Garage", "Café Zürich"],
        "city": ["Leeds", "Hull", "York"],
    }
)
invoices = pd.DataFrame(
    {"payee": ["CAFE ZURICH", "Mapel Bakery", "Dune Travel"], "town": [None, "Leeds", "Bath"]}
)

found = link(invoices, suppliers)
table = found.to_pandas(invoices, suppliers, unmatched=True)
print(table.drop(columns=["left", "right"]).round(2).to_string(index=False))

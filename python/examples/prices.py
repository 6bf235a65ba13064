"""A site to a data frame and a plot: prices.py URL FOLDER [DELAY]"""

import sys
from pathlib import Path

import garimpo

url, folder, *delay = sys.argv[1:]
found = garimpo.crawl(url, folder, max_pages=1000, delay=float(delay[0]) if delay else 1)
print(found)

homes = found.to_pandas().dropna(subset=["price", "area"])
print(homes.groupby("deal")["price"].describe())
for_sale = homes[homes["deal"] == "sale"]
axes = for_sale.plot.scatter("area", "price", title=f"{len(for_sale)} homes for sale")
axes.figure.savefig(Path(folder, "prices.png"), bbox_inches="tight")

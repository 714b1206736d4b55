"""From Parquet to a plot of brand shares.

usage: python brand_shares.py LOGS shares.png
"""

import sys

import matplotlib.pyplot as plot
import tacit

logs, picture = sys.argv[1:]
tacs = tacit.learn(logs).to_pandas()
handsets = tacs.fillna({"brand": "Not known"}).groupby("brand")["handsets"].sum()
shares = (100 * handsets / handsets.sum()).nlargest(12).round(1)
print(shares.to_string())
shares[::-1].plot.barh(xlabel="Share of handsets, %", ylabel="")
plot.savefig(picture, bbox_inches="tight")

"""Screens one review with ASReview's default model. Run by screening.py, in ASReview's interpreter.

It reads {"titles", "abstracts", "labels", "starts"} and writes the order of reading for each start.
"""

import json
import sys

import numpy as np
import pandas as pd
from asreview import ActiveLearningCycle
from asreview.models.models import get_ai_config


def main() -> None:
    review = json.load(sys.stdin)
    labels = np.array(review["labels"])
    cycle = ActiveLearningCycle.from_meta(get_ai_config()["value"])
    texts = pd.DataFrame({"title": review["titles"], "abstract": review["abstracts"]})
    features = cycle.transform(texts)
    orders = []
    for start in review["starts"]:
        np.random.seed(0)
        read = list(start)
        # The loop of asreview.Simulate, without its table of results, which takes most of its time.
        while labels[read].sum() < labels.sum():
            cycle.fit(features[read], labels[read])
            unread = np.setdiff1d(np.arange(len(labels)), read)
            read.append(int(unread[cycle.rank(features[unread])[0]]))
        orders.append(read)
    json.dump(orders, sys.stdout)


if __name__ == "__main__":
    main()

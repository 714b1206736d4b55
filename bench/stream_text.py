"""How well clusters of the on-topic crisis tweets match their six events, against scikit-learn on TF-IDF."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from harness import TACIT, require_shared, verdict
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score as nmi
from stream_data import tweets

SEEDS = range(1, 6)


def our_labels(texts: Path, clusters: int | str, seed: int) -> list[str]:
    """Skipped rows count as one more cluster."""
    labels = texts.with_name("labels")
    flags = ["-k", str(clusters), f"--seed={seed}", f"--labels={labels}", "--text=text", "--quiet"]
    subprocess.run([TACIT, "cluster", texts, *flags], check=True, capture_output=True)
    return labels.read_text().split()


def compare_auto(texts: Path, events: list[str]) -> bool:
    scores, seconds = [], []
    for clusters in (len(set(events)), "auto"):
        began = time.perf_counter()
        runs = [our_labels(texts, clusters, seed) for seed in SEEDS]
        seconds.append(time.perf_counter() - began)
        scores.append(mean(nmi(events, labels) for labels in runs))
    print(f"-k auto: NMI {scores[1]:.2f}, with K of {[len(set(labels) - {'-1'}) for labels in runs]}")
    return verdict("its NMI", scores[1], least=round(scores[0] - 0.05, 2)) & verdict(
        "its time over that of the true K", seconds[1] / seconds[0], most=5
    )


def main() -> int:
    require_shared()
    posts = [post for post in tweets() if post["label"] == "on-topic"]
    events = [post["event"] for post in posts]
    weights = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(post["text"] for post in posts)
    met = []
    with tempfile.TemporaryDirectory() as folder:
        texts = Path(folder) / "texts.tsv"
        texts.write_text("time\ttext\n" + "".join(f"{post['time_ms']}\t{post['text']}\n" for post in posts))
        for clusters in (6, 8, 11, 20):
            ours = [nmi(events, our_labels(texts, clusters, seed)) for seed in SEEDS]
            peer = mean(
                nmi(events, KMeans(clusters, n_init=3, random_state=seed).fit_predict(weights))
                for seed in SEEDS
            )
            print(f"K={clusters}: NMI {min(ours):.2f} to {max(ours):.2f}; scikit-learn's mean {peer:.2f}")
            met.append(verdict("mean NMI", mean(ours), least=round(max(peer, 0.7 * (clusters == 6)), 3)))
        met.append(compare_auto(texts, events))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())

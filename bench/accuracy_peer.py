"""What an analyst would do without tacit: parse each agent by a library's rules, and let the handsets vote.

Reads a TSV log with the columns imei and user_agent from standard input.
"""

import argparse
import csv
import functools
import sys
from collections import defaultdict
from collections.abc import Callable

import ua_parser
from device_detector import DeviceDetector

VAGUE = {
    "",
    "K",
    "Mac",
    "iPhone",
    "iOS-Device",
    "Smartphone",
    "Feature Phone",
    "Desktop",
    "Tablet",
    "Apple TV",
}

Device = tuple[str, str]  # model and brand


def by_ua_parser(agent: str) -> Device:
    device = ua_parser.parse_device(agent)
    brand = (device and device.brand) or ""
    return (device and device.model) or "", "" if brand.startswith("Generic") else brand


def by_device_detector(agent: str) -> Device:
    device = DeviceDetector(agent, skip_bot_detection=True).parse()
    return device.device_model() or "", device.device_brand() or ""


PARSERS: dict[str, Callable[[str], Device]] = {
    "ua-parser": by_ua_parser,
    "device-detector": by_device_detector,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", choices=PARSERS)
    parse = functools.cache(PARSERS[parser.parse_args().library])
    voters: dict[str, dict[Device, set[str]]] = defaultdict(lambda: defaultdict(set))
    for row in csv.DictReader(sys.stdin, delimiter="\t", quoting=csv.QUOTE_NONE):
        votes = voters[row["imei"][:8]]
        agent = row["user_agent"].split(" rid/")[0]  # a request's id would defeat the cache
        if agent and (device := parse(agent))[0] not in VAGUE:
            votes[device].add(row["imei"])
    print("tac\tmodel\tbrand\tconfidence")
    for tac, votes in sorted(voters.items()):
        _, (model, brand) = max(
            ((len(each), device) for device, each in votes.items()), default=(0, ("", ""))
        )
        print(tac, model, brand, 1, sep="\t")


if __name__ == "__main__":
    main()

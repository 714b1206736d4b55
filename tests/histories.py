"""Whole subscriber histories, as taps that lose, delay and repeat messages would record them."""

import heapq
import random
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import count

import packets
from network import START
from signalling import Gtpv1, Gtpv2, Pfcp, Radius, Session, vendor

SECOND = 1_000_000
PGW, UPF = "192.0.2.1", "192.0.2.3"
Pauses = Iterator[float]  # the seconds until a subscriber's next step


@dataclass
class Connection:
    """One subscriber's hold on an address."""

    base: Session
    contexts: dict[str, Session] = field(default_factory=dict)
    ids: list[int] = field(default_factory=list)
    start: int = 0
    is_damaged: bool = False  # a message about it was lost


class Histories:
    """Subscribers attach, add bearers, move between cells, gateways, 3G and Wi-Fi, and detach.

    Each connection is seen on some of S11, S5 or Gn, N4 and RADIUS, and only one of them need name the
    handset. Addresses and ids are reused within seconds. `truth` has the IMEI for each request's host.

    Any message may be lost, with one exception: after a connection that lost some, the next on its address
    keeps one message that names the address. Otherwise nothing at all might tell of the change of hands.
    For the same reason, a copy that doesn't say how late it is follows only a message that was seen.
    """

    def __init__(self, seed: int, lost: float = 0, late: float = 0, repeated: float = 0) -> None:
        self.random = random.Random(seed)
        self.lost, self.late, self.repeated = lost, late, repeated
        self.truth: dict[str, str] = {}
        self.sent: list[packets.Timed] = []
        self.now = START
        self.free_addresses: list[tuple[int, bool]] = []
        self.free_ids: list[int] = []
        self.models: dict[tuple[int, int], int] = {}
        self.new_addresses, self.new_ids, self.accounts = count(1), count(2, 2), count(1)
        self.dates_by_timestamp = seed % 2 == 1
        self.clock_error = self.random.choice([0, -3600, 47]) * SECOND

    def frames(self, subscribers: int, connections: int) -> list[packets.Timed]:
        # A gateway's first timestamp only shows how its clock is set.
        self.sent += [(START, Radius("").account(7, timestamp=(START + self.clock_error) // SECOND)[0])]
        lives = [(START + SECOND, number, self.life(number, connections)) for number in range(subscribers)]
        while lives:
            self.now, number, life = heapq.heappop(lives)
            pause = next(life, None)
            if pause is not None:
                heapq.heappush(lives, (self.now + round(pause * SECOND), number, life))
        return [
            (time, packets.ethernet(packet)) for time, packet in sorted(self.sent, key=lambda each: each[0])
        ]

    def chance(self, share: float) -> bool:
        return self.random.random() < share

    def record(self, about: Connection, time: int, packet: bytes, is_kept: bool) -> None:
        if self.chance(self.lost) and not is_kept:
            about.is_damaged = True
        else:
            self.sent.append((time, packet))

    def exchange(self, about: Connection, messages: list[bytes], is_kept: bool = False) -> None:
        request, response = messages
        answered = self.now + (self.random.randrange(5 * SECOND) if self.chance(self.late) else 0) + 5000
        before = len(self.sent)
        self.record(about, self.now, request, False)
        self.record(about, answered if not is_kept else self.now + 5000, response, is_kept)
        if self.chance(self.repeated) and len(self.sent) > before:
            again = answered + self.random.randrange(40 * SECOND)
            self.sent += [(again, request), (again + 5000, response)][: 1 if self.chance(0.3) else 2]
        self.now += 100

    def account(
        self, about: Connection, record: Radius, status: int, more: bytes = b"", is_kept: bool = False
    ) -> None:
        def message(delay: int) -> bytes:
            seconds = {"duration": (self.now - about.start) // SECOND} if status != 1 and record.imei else {}
            if self.dates_by_timestamp:
                return record.account(
                    status, more, timestamp=(self.now + self.clock_error) // SECOND, **seconds
                )[0]
            return record.account(status, more, delay=delay, **seconds)[0]

        delay = self.random.randint(2, 200) if self.chance(self.late) else 0
        first = message(delay)
        self.record(about, self.now + delay * SECOND, first, is_kept)
        if self.chance(self.repeated):
            is_seen = self.sent[-1][1] is first
            again = delay + self.random.randint(2, 60)
            self.sent.append(
                (self.now + again * SECOND, first if is_seen and self.chance(0.5) else message(again))
            )
        self.now += 100

    def take_id(self, about: Connection) -> int:
        about.ids.append(self.free_ids.pop() if self.free_ids else next(self.new_ids))
        return about.ids[-1]

    def context(self, about: Connection, kind: type[Session], gateway: str, **changes: object) -> Session:
        ids = {"teid": self.take_id(about), "control": self.take_id(about)}
        return kind(**{**vars(about.base), "gateway": gateway, **ids, **changes})

    def life(self, number: int, connections: int) -> Pauses:
        for _ in range(connections):
            yield self.random.uniform(0, 30)
            place, follows_damage = (
                self.free_addresses.pop() if self.free_addresses else (next(self.new_addresses), False)
            )
            # The SIM moves between handsets, but not unseen on one address.
            model = self.models.setdefault((number, place), self.random.randrange(10))
            base = Session(
                f"3512340{model}{number:06}07",
                f"10.0.{place >> 8}.{place & 255}",
                f"2001:db8:1:{place:x}::1" * (place % 3 == 0),
                imsi=f"00101{number:010}",
            )
            about = Connection(base, start=self.now)
            self.attach(about, follows_damage)
            for _ in range(self.random.randint(1, 6)):
                yield self.random.uniform(0.1, 20)
                self.request(about)
                yield self.random.uniform(0.1, 2)
                yield from self.random.choice([self.move, self.second_bearer, self.hand_over, self.report])(
                    about
                )
            yield 0.5
            self.request(about)
            yield 0.1
            self.detach(about)
            yield self.random.uniform(1.1, 3)
            self.free_addresses.append((place, about.is_damaged))
            self.free_ids += about.ids[::-1]

    def attach(self, about: Connection, must_be_seen: bool) -> None:
        taps = self.random.sample(["s11", "s5", "n4", "radius"], self.random.randint(1, 4))
        naming, kept = self.random.choice(taps), self.random.choice(taps) if must_be_seen else ""
        contexts = about.contexts
        is_3g = "s11" not in taps and self.chance(0.3)
        for tap in taps:
            imei = about.base.imei if tap == naming or self.chance(0.3) else ""
            if tap == "radius":
                contexts[tap] = Radius(**{**vars(about.base), "imei": imei, "control": next(self.accounts)})
                self.account(about, contexts[tap], 1, is_kept=tap == kept)
                continue
            if tap == "n4":
                instance = self.random.choice(["", "sgi-vrf"])
                contexts[tap] = self.context(
                    about,
                    Pfcp,
                    UPF,
                    imei=imei,
                    gateway_chooses=tap == kept or self.chance(0.5),
                    instance=instance,
                )
            elif tap == "s11":
                contexts[tap] = self.context(about, Gtpv2, "192.0.2.10", imei=imei, anchor=(PGW, 0))
            else:
                changes = {} if is_3g else {"interface": "s5"}
                contexts[tap] = self.context(about, Gtpv1 if is_3g else Gtpv2, PGW, imei=imei, **changes)
            self.exchange(about, contexts[tap].create(), tap == kept)

    def request(self, about: Connection, through: Session | None = None) -> None:
        host = f"r{len(self.truth)}.example.org"
        self.truth[host] = about.base.imei
        client = self.random.choice([each for each in (about.base.ipv4, about.base.ipv6) if each])
        packet = packets.tcp(client, packets.http("A/1", host), len(self.truth) * 1000)
        through = through or self.random.choice([None, *about.contexts.values()])
        self.sent.append((self.now, through.uplink(packet) if through else packet))

    def move(self, about: Connection) -> Pauses:
        for tap, context in about.contexts.items():
            context.cell += 1
            if tap != "radius":
                context.teid = self.take_id(about) if self.chance(0.5) else context.teid
                self.exchange(about, context.move())
        yield 0

    def report(self, about: Connection) -> Pauses:
        if record := about.contexts.get("radius"):
            self.account(about, replace(record, imei=record.imei * self.chance(0.5)), 3)
        yield 0

    def second_bearer(self, about: Connection) -> Pauses:
        record, tunnelled = (
            about.contexts.get("radius"),
            about.contexts.get("s5") or about.contexts.get("s11"),
        )
        extra = record and replace(record, imei="", control=next(self.accounts))
        teid = self.take_id(about)
        if extra:
            self.account(about, extra, 1)
        if tunnelled:
            self.exchange(about, tunnelled.add_bearer(teid))
        yield self.random.uniform(0.1, 5)
        self.request(about, replace(tunnelled, teid=teid) if tunnelled else None)
        yield self.random.uniform(1, 5)
        if extra:
            self.account(about, extra, 2)
        if tunnelled:
            self.exchange(about, tunnelled.drop_bearer())

    def hand_over(self, about: Connection) -> Pauses:
        """To another serving gateway, to Wi-Fi, or between 3G and 4G. None names the handset."""
        contexts = about.contexts
        serving, anchor = contexts.get("s11"), contexts.get("s5")
        if serving and (not anchor or self.chance(0.5)):
            contexts["s11"] = self.context(
                about, Gtpv2, f"192.0.2.{self.random.randint(11, 13)}", imei="", anchor=(PGW, 0)
            )
            self.exchange(about, contexts["s11"].create(relocation=True))
            yield 0.2
            self.exchange(about, serving.delete())
        elif isinstance(anchor, Gtpv2) and self.chance(0.5):
            contexts["s5"] = self.context(about, Gtpv2, PGW, imei="", interface="s2b", node="192.0.2.201")
            self.exchange(about, contexts["s5"].create(relocation=True))
            yield 0.2
            for left in filter(None, [anchor, contexts.pop("s11", None)]):
                self.exchange(about, left.release(cause=4))
        elif anchor:
            same = {name: getattr(anchor, name) for name in vars(about.base)} | {"teid": self.take_id(about)}
            contexts["s5"] = Gtpv1(**same) if isinstance(anchor, Gtpv2) else Gtpv2(**same, interface="s5")
            self.exchange(about, contexts["s5"].move())
            yield 0.2
            if serving:
                self.exchange(about, contexts.pop("s11").delete())

    def detach(self, about: Connection) -> None:
        by_gateway = self.chance(0.3)
        for context in self.random.sample(list(about.contexts.values()), len(about.contexts)):
            if isinstance(context, Radius):
                self.account(about, context, 2, vendor(11, b"\xff" * self.chance(0.5)))
            elif isinstance(context, Gtpv2):
                self.exchange(about, context.release() if by_gateway else context.delete(flags=8))
            else:
                self.exchange(about, context.delete())

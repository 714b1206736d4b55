"""A simulated mobile core that knows which handset sent each request."""

import random
from collections.abc import Iterator

import packets
from signalling import PROTOCOLS, Pfcp, Radius, Session

START = 1_767_225_600_000_000
STEP = 500  # microseconds between packets
MODELS = ("QX-200", "QX-200-TB4", "zeta z (5)", "Zeta Note 4", "Slate 8")


class Network:
    """Sessions over all four protocols and both IP families, whose packets interleave.

    Addresses and tunnels are reused at once, and some stops are lost. Handsets change cell and tunnel. The
    tunnelled protocols' gateways share one pool of addresses. Requests are fragmented, split, reordered and
    retransmitted, and each has a host of its own, under which `truth` keeps its IMEI, cell and agent.
    """

    def __init__(self, seed: int, concurrent: int) -> None:
        self.random = random.Random(seed)
        self.concurrent = concurrent
        self.truth: dict[str, tuple[str, str, str]] = {}
        self.sessions = 0
        self.fragmented = 0

    def frames(self, sessions: int) -> Iterator[packets.Timed]:
        lives = [self.slot(number, sessions) for number in range(self.concurrent)]
        time = START
        while lives:
            chosen = self.random.randrange(len(lives))
            burst = next(lives[chosen], None)
            if burst is None:
                lives[chosen] = lives[-1]
                lives.pop()
            for packet in burst or ():
                time += STEP
                yield time, packets.ethernet(packet, (0x8100,) * (chosen % 2))

    def new_session(self, slot: int) -> Session:
        self.sessions += 1
        kind = PROTOCOLS[slot % 4]
        place = slot // 4 + 1
        pool = 200 if kind is Radius else 0
        family = self.random.randrange(4)
        session = kind(
            imei=f"3512340{self.sessions % len(MODELS)}{self.sessions % 10**6:06}07",
            ipv4=f"10.{pool + (place >> 16)}.{place >> 8 & 255}.{place & 255}" if family != 1 else "",
            ipv6=f"2001:db8:{pool + 1 + (place >> 16):x}:{place & 0xFFFF:x}::1" if family in (1, 2) else "",
            teid=slot * 2 + 2,
            control=slot * 2 + 2,
            gateway=f"2001:db8:a::{slot % 4 + 1}" if place % 3 == 0 else f"192.0.2.{slot % 4 + 1}",
            apn=f"internet{slot % 4}",
            cell=self.random.randrange(1, 60000),
            imsi=f"00101{self.sessions:010}",
        )
        if isinstance(session, Pfcp):
            session.gateway_chooses = place % 2 == 0
        return session

    def slot(self, slot: int, sessions: int) -> Iterator[list[bytes]]:
        """One address, tunnel and control id, held by one handset after another. Yields bursts of packets."""
        while self.sessions < sessions:
            session = self.new_session(slot)
            yield session.create()
            for _ in range(self.random.randint(1, 4)):
                if self.random.random() < 0.15:
                    session.cell += 1
                    session.teid ^= 1
                    yield session.move()
                yield self.request(session)
            if self.random.random() < 0.9:
                yield session.delete()

    def request(self, session: Session) -> list[bytes]:
        host = f"r{len(self.truth)}.example.org"
        model = MODELS[int(session.imei[7])]
        client = self.random.choice([each for each in (session.ipv4, session.ipv6) if each])
        shape = self.random.random()
        if shape < 0.05:
            agent = f"{model} Qorex IMS 6.0"
            self.truth[host] = (session.imei[:14], session.cell_text, agent)
            message = packets.register(session.imei, agent, str(len(self.truth)), host)
            proxy = "2001:db8:ffff::50" if ":" in client else "203.0.113.50"
            return [session.uplink(packets.udp(client, proxy, packets.SIP, message))]

        agent = f"Dalvik/2.1.0 (Linux; U; Android 14; {model} Build/AB1)"
        self.truth[host] = (session.imei[:14], session.cell_text, agent)
        head = packets.http(agent, host, more=f"Cookie: id={'c' * self.random.randrange(400)}\r\n")
        port, sequence = 10000 + len(self.truth) % 50000, self.random.getrandbits(32)
        whole = packets.tcp(client, head, sequence, port)
        opening = session.uplink(packets.tcp(client, b"", sequence - 1, port, flags=0x02))
        if shape < 0.65:
            return [opening, session.uplink(whole)]
        if shape < 0.7:
            return [opening, session.uplink(whole), session.uplink(whole)]
        if shape < 0.85:
            cut = self.random.randrange(1, len(head))
            sent = [
                session.uplink(packets.tcp(client, head[:cut], sequence, port)),
                session.uplink(packets.tcp(client, head[cut:], sequence + cut, port)),
            ]
        elif shape < 0.93:
            self.fragmented += 1
            sent = packets.fragments(session.uplink(whole), 256, self.fragmented)
        else:
            self.fragmented += 1
            sent = [session.uplink(piece) for piece in packets.fragments(whole, 256, self.fragmented)]
        if self.random.random() < 0.2:
            sent.reverse()
        return [opening, *sent]

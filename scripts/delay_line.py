#!/usr/bin/python3
"""delay_line.py MICROSECONDS END OTHER_END [END OTHER_END]...

Makes each two names the ends of a cable in which a packet spends that long. The kernel's netem
would do, but many kernels lack it. Prints the id of the process that carries the packets.
"""
import collections
import fcntl
import os
import select
import struct
import sys
import time

TUNSETIFF, TUNSETOFFLOAD = 0x400454CA, 0x400454D0
IFF_TAP, IFF_NO_PI, IFF_VNET_HDR = 0x2, 0x1000, 0x4000
TUN_F_CSUM, TUN_F_TSO4 = 0x1, 0x2
LONGEST_PACKET = 1 << 17


def make_tap(name: str) -> int:
    tap = os.open("/dev/net/tun", os.O_RDWR)
    flags = IFF_TAP | IFF_NO_PI | IFF_VNET_HDR
    fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name.encode(), flags))
    # Whole segments pass uncut, as through a veth, so that Python keeps up.
    fcntl.ioctl(tap, TUNSETOFFLOAD, TUN_F_CSUM | TUN_F_TSO4)
    return tap


def carry(delay: float, taps: list[int]) -> None:
    other_end = {tap: taps[index ^ 1] for index, tap in enumerate(taps)}
    under_way: collections.deque[tuple[float, int, bytes]] = collections.deque()
    while True:
        wait = max(0.0, under_way[0][0] - time.monotonic()) if under_way else None
        for tap in select.select(taps, [], [], wait)[0]:
            packet = os.read(tap, LONGEST_PACKET)
            under_way.append((time.monotonic() + delay, other_end[tap], packet))
        while under_way and under_way[0][0] <= time.monotonic():
            try:
                os.write(*under_way.popleft()[1:])
            except OSError:
                pass  # That end is not up yet.


def main() -> None:
    delay, taps = float(sys.argv[1]) / 1e6, [make_tap(name) for name in sys.argv[2:]]
    # Ranks that poll would otherwise keep packets waiting.
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(1))
    carrier = os.fork()
    if carrier:
        print(carrier)
    else:
        os.close(sys.stdout.fileno())
        carry(delay, taps)


main()

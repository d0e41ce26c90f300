# SPDX-License-Identifier: MIT
"""The guest's half of driver_netlink.sh: ynl.py CLI SPEC.

Two boards start cold, get their ids and carry a channel, and cli.py watches.
The tests run in order.
"""

import contextlib
import io
import json
import os
import runpy
import select
import subprocess
import sys
import traceback

import yaml

CLI, SPEC = sys.argv[1:]
TSI721, FREESCALE = 0, 1
MESSAGE = b"x" * 1000

with open(SPEC, encoding="utf-8") as spec_file:
    spec = yaml.safe_load(spec_file)


def cli(*arguments):
    """What cli.py prints: parsed if it succeeds, else as text."""
    sys.argv = [CLI, "--spec", SPEC, "--no-schema", "--output-json"]
    sys.argv += [a if isinstance(a, str) else json.dumps(a) for a in arguments]
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            runpy.run_path(CLI, run_name="__main__")
        except SystemExit:
            return output.getvalue()
    return json.loads(output.getvalue())


def expect(reply, wanted):
    assert {key: reply.get(key) for key in wanted} == wanted, reply


def expect_whole(reply, operation):
    """The reply has just the attributes that the spec promises."""
    entry = next(o for o in spec["operations"]["list"] if o["name"] == operation)
    assert set(reply) == set(entry["do"]["reply"]["attributes"]), reply


def rioctl(mport, *arguments, **streams):
    return subprocess.Popen(["rioctl", "-n", str(mport), *arguments], **streams)


def a_dump_shows_cold_mports():
    first, second = cli("--dump", "mport-get")
    expect(first, {"index": TSI721, "name": "a", "identity": 0x80AB0038, "id-bits": 8})
    expect(second, {"index": FREESCALE, "name": "b", "link-up": True, "endpoints": 0})
    expect(first, {"id": None, "mailbox-open": None})


def a_refusal_carries_its_reason():
    text = cli("--do", "mport-set", "--json", {"index": FREESCALE, "mailbox": 2})
    assert "a Freescale mport has only mailbox 0" in text, text


def ids_are_set_after_rio_cm_has_latched_none():
    subprocess.run(["insmod", os.environ["RIOVC_MODULES"] + "/rio_cm.ko"], check=True)
    replies = cli("--multi", "mport-set", {"index": TSI721, "id": 1},
                  "--multi", "mport-set", {"index": FREESCALE, "id": 2},
                  "--multi", "mport-get", {"index": FREESCALE})
    expect(replies[-1], {"id": 2})


def grants_are_listed():
    replies = cli("--multi", "mport-set", {"index": FREESCALE, "grant": 1000},
                  "--multi", "mport-set", {"index": FREESCALE, "grant": 1001},
                  "--multi", "mport-set", {"index": FREESCALE, "grant": 1002},
                  "--multi", "mport-set", {"index": FREESCALE, "revoke": 1000},
                  "--multi", "mport-get", {"index": FREESCALE})
    assert sorted(replies[-1]["grants"]) == [1001, 1002], replies
    expect(replies[-1], {"features": 0x10})


def check_live_objects(reader):
    endpoint, = cli("--dump", "endpoint-get", "--json", {"mport": FREESCALE})
    expect_whole(endpoint, "endpoint-get")
    expect(endpoint, {"mport": FREESCALE, "pid": reader.pid, "uid": 0, "channels": 1})

    mport, again, channel = cli(
        "--multi", "mport-get", {"index": FREESCALE},
        "--multi", "endpoint-get", {"mport": FREESCALE, "number": endpoint["number"]},
        "--multi", "channel-get", {"mport": FREESCALE, "name": "watched"})
    expect(again, {"number": endpoint["number"], "pid": reader.pid})
    expect_whole(channel, "channel-get")
    expect(channel, {"name": "watched", "peer": 1, "endpoint": endpoint["number"],
                     "state": 3, "window": 32, "tx-bytes": 0})
    assert channel["rx-bytes"] == channel["rx-frames"] * len(MESSAGE) > 0, channel
    expect_whole(mport | {"mailbox-taken": False}, "mport-get")
    expect(mport, {"mailbox-open": True, "endpoints": 1})

    # The library has its own names for the reasons, in the order of the ABI.
    shown = json.loads(subprocess.check_output(["rioctl", "-j", "mport", "show"]))
    reasons = [name.replace("_", "-") for name in shown["mports"][0]["drops"]]
    assert list(mport["drops"]) == reasons, (mport, reasons)


def a_live_channel_has_every_attribute_of_the_spec():
    reader = rioctl(FREESCALE, "vc", "recv", "watched", "--from", "1", "--window", "32",
                    "--timeout", "60", stdout=subprocess.PIPE)
    writer = rioctl(TSI721, "vc", "send", "watched", "--to", "2", "--timeout", "60",
                    stdin=subprocess.PIPE, bufsize=0)
    writer.stdin.write(MESSAGE)
    assert reader.stdout.read(len(MESSAGE)) == MESSAGE
    check_live_objects(reader)
    writer.stdin.close()
    assert (writer.wait(), reader.wait()) == (0, 0)


def a_port_is_armed_and_read_from_afar():
    far = {"mport": TSI721, "site": {"destid": 2}}
    rates, remote, own = cli(
        "--multi", "rates-set", far | {"rate-enable": 0x40000, "thresholds": 0x30100000},
        "--multi", "snapshot-get", far,
        "--multi", "snapshot-get", {"mport": TSI721})
    assert rates == {"site": {"destid": 2, "hops": 255, "port": 0}, "rate": 0x80000000,
                     "rate-enable": 0x40000, "thresholds": 0x30100000}, rates
    expect_whole(remote, "snapshot-get")
    expect(remote["registers"], {"identity": 0x00130002, "error-block": 0x06000007,
                                 "thresholds": 0x30100000, "sleicr": 0, "inbound-id": None})
    expect(own, {"site": {"port": 0}})
    expect(own["registers"], {"identity": 0x80AB0038, "sleicr": None, "inbound-id": 1})

    text = cli("--do", "snapshot-get", "--json", {"mport": TSI721, "site": {"port": 9}})
    assert "the device has no port of that number" in text, text


def an_event_reaches_a_subscriber_and_the_history():
    from lib import NlError, YnlFamily  # cli.py's own, since it would only sleep

    family = YnlFamily(SPEC, "")
    far = {"mport": TSI721, "site": {"destid": 2}}
    family.do("watch-set", far | {"interval": 50})
    family.do("watch-del", far)
    with contextlib.suppress(NlError):
        family.do("watch-del", far)
        raise AssertionError("it was still watched")

    # It can subscribe only on a socket that has sent nothing, and it fails if
    # an event comes between a request and its reply.
    listener = YnlFamily(SPEC, "")
    listener.ntf_subscribe("events")
    subprocess.run(["rioctl", "sim", "link", "a/0", "down"], check=True)
    events = []
    while not events:
        assert select.select([listener.sock], [], [], 60)[0], "no event came"
        listener.check_ntf()
        events = [n["msg"] for n in listener.async_msg_queue
                  if n["name"] == "event-ntf" and n["msg"]["mport"] == TSI721]
    event = events[0]
    expect_whole(event, "event-get")
    assert "link-down" in event["causes"] and not event["registers"]["status"] & 2, event
    assert family.do("event-get", {"mport": TSI721, "sequence": event["sequence"]}) == event
    assert event in family.dump("event-get", {})


def main():
    tests = [
        a_dump_shows_cold_mports,
        a_refusal_carries_its_reason,
        ids_are_set_after_rio_cm_has_latched_none,
        grants_are_listed,
        a_live_channel_has_every_attribute_of_the_spec,
        a_port_is_armed_and_read_from_afar,
        an_event_reaches_a_subscriber_and_the_history,
    ]
    failed = False

    sys.path.insert(0, os.path.dirname(CLI))
    print(f"TAP version 13\n1..{len(tests)}")
    for number, test in enumerate(tests, 1):
        try:
            test()
        except Exception:  # Any failure is that test's alone.
            failed = True
            print("# " + traceback.format_exc().replace("\n", "\n# "))
            print("not ", end="")
        print(f"ok {number} {test.__name__}", flush=True)
    return failed


sys.exit(main())

"""The Ray engine, on clusters that these tests start on loopback."""

import ipaddress
import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

import eventlens
from benchmarks.common import CLI, corpus
from tests.samples import NEWS
from tests.test_bulk import joined, parts

# Prints its address, and kills its second node when it is sent a line.
TWO_NODES = """
import sys
from ray.cluster_utils import Cluster
quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
small = {"num_cpus": 1, "object_store_memory": 2**27}
cluster = Cluster()
try:
    cluster.add_node(include_dashboard=False, _system_config=quick, **small)
    second = cluster.add_node(**small)
    print(cluster.address, flush=True)
    sys.stdin.readline()
    cluster.remove_node(second, allow_graceful=False)
    print("killed", flush=True)
    sys.stdin.readline()
finally:
    cluster.shutdown()
"""
ON_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """The input, and the local engine's folder."""
    file = corpus(tmp_path_factory.mktemp("news") / "news.jsonl", NEWS, 3000)
    eventlens.bulk(file, local := tmp_path_factory.mktemp("local"))
    return file, local


def wait_for_part(folder, run, number=0):
    while len(parts(folder)) <= number:
        assert run.poll() is None
        time.sleep(0.01)


def test_its_own_ray_stays_on_loopback_and_carries_on_a_local_run(job, tmp_path):
    file, local = job

    def stop(state):
        if state.documents > 500:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        eventlens.bulk(file, tmp_path, progress=stop)
    before = len(parts(tmp_path))
    command = [*CLI, "detect", file, "-o", tmp_path, "--engine", "ray", "--threads", "2"]
    # A cluster named by the environment must not be joined: this one could not be.
    environment = os.environ | {"RAY_ADDRESS": "not an address"}
    run = psutil.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
    wait_for_part(tmp_path, run, before)
    bound, reporting = set(), set()
    for process in [run, *run.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):  # Ray ends idle workers at any time.
            bound.update(connection.laddr.ip for connection in process.net_connections())
            if process.name() == "raylet":
                reporting.add(process.environ().get("RAY_USAGE_STATS_ENABLED"))
    _, said = run.communicate()
    assert run.returncode == 0
    assert "from an earlier run" in said
    assert joined(tmp_path) == joined(local)
    assert reporting == {"0"}
    assert {ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in bound} == {True}


def test_two_nodes_that_lose_one(job, tmp_path):
    file, local = job
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    environment = os.environ | ON_LOOPBACK
    with subprocess.Popen([sys.executable, "-c", TWO_NODES], env=environment, **pipes) as cluster:
        address = cluster.stdout.readline().strip()
        command = [*CLI, "detect", file, "-o", tmp_path, "--engine", "ray", "--address", address]
        with subprocess.Popen(command, env=environment) as run:
            wait_for_part(tmp_path, run)
            print(file=cluster.stdin, flush=True)
            assert len(parts(tmp_path)) < len(parts(local))
            assert cluster.stdout.readline() == "killed\n"
    assert run.returncode == 0
    assert joined(tmp_path) == joined(local)

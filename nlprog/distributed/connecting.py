"""Starting a private Ray, or joining a cluster. Ray is imported only when --actors is given."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from unittest import mock

from executors.errors import InputError, first_line
from nlprog.distributed.cluster import Cluster
from nlprog.support.interrupts import deferred_interrupt

_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
    "RAY_NUM_REDIS_GET_RETRIES": "3",
    "RAY_worker_niceness": "0",
}
"""No usage reports, GPUs left visible, few tries at a silent cluster, and workers that other programs cannot starve."""
_LOOPBACK_ONLY = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
"""Despite its name, on any system this makes Ray bind 127.0.0.1 and not the machine's own address."""
_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}
_PRIVATE = {"num_gpus": 0, "resources": {"TPU": 0}, "include_dashboard": False, "object_store_memory": 2 << 30}
"""On finding a TPU, Ray would ask Google's metadata server about it."""


@contextmanager
def connect(actors: int | None, address: str | None) -> Iterator[Cluster | None]:
    """None without `actors`. Without `address`, a private Ray runs on this machine until the block ends."""
    if not actors:
        if address:
            raise InputError("--address needs --actors")
        yield None
        return
    is_local = not address or address.startswith(("127.", "localhost:"))
    os.environ.update(_SETTINGS | (_LOOPBACK_ONLY if is_local else {}))
    try:
        import ray
    except ImportError:
        raise InputError('--actors needs Ray: pip install "nlprog[ray]"') from None
    if address:
        _check_address(address)
    try:
        with deferred_interrupt() as interrupted:  # Half started, Ray crashes or leaves processes behind.
            if address:
                ray.init(address, **_QUIET)
            else:
                with without_dashboard_process():
                    ray.init("local", num_cpus=actors, **_PRIVATE, **_QUIET)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot start or join Ray: {first_line(error)}") from None
    try:
        if interrupted.is_set():
            raise KeyboardInterrupt
        if (cpus := int(ray.cluster_resources().get("CPU", 0))) < actors:
            raise InputError(f"--actors {actors} needs as many CPUs, and the cluster has {cpus}")
        yield Cluster(ray, actors)
    finally:
        ray.shutdown()


def without_dashboard_process() -> AbstractContextManager[object]:
    """Even with its dashboard and usage reports off, Ray starts a process that asks each cloud's metadata address.

    No setting stops that, and nlprog needs nothing else of that process. If Ray renames the method, this raises, and
    Ray does not start.
    """
    return mock.patch("ray._private.node.Node.start_api_server")


def _check_address(address: str) -> None:
    """Ray would keep trying a dead address for many minutes."""
    host, _, port = address.rpartition(":")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, ValueError, OverflowError):
        raise InputError(f"--address {address} is not the HOST:PORT of a running Ray cluster") from None

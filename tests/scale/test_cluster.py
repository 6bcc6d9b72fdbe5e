import os
import signal

import numpy as np
import pytest

from psdverify import scale

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def two_workers(client):
    client.wait_for_workers(2, timeout=120)
    return client.run(os.getpid)


def test_the_lazy_array_survives_the_loss_of_a_worker(client, kernel, strings, tmp_path):
    before = set(two_workers(client).values())

    def die_once(block, block_id=None):
        if block_id == (3, 3) and not (tmp_path / "victim").exists():
            (tmp_path / "victim").write_text(str(os.getpid()))
            os._exit(1)
        return block

    lazy = scale.dask_gram(kernel, strings, block_size=8)
    values = lazy.map_blocks(die_once, meta=np.empty((0, 0))).compute()
    assert int((tmp_path / "victim").read_text()) in before
    assert np.array_equal(values, kernel(strings))


def test_streaming_survives_the_loss_of_a_worker(client, kernel, strings, tmp_path):
    victim = min(two_workers(client).values())

    def kill(done, total):
        if done == 5:
            os.kill(victim, signal.SIGKILL)

    path, address = tmp_path / "K.npy", client.scheduler.address
    scale.stream_gram(kernel, strings, path=path, scheduler=address, block_size=8, progress=kill)
    assert victim not in client.run(os.getpid).values()
    assert np.array_equal(np.load(path), kernel(strings))


def test_a_client_is_used_and_left_open(client, kernel, strings, tmp_path):
    with distributed.get_task_stream(client) as tasks:
        scale.stream_gram(kernel, strings, path=tmp_path / "K.npy", scheduler=client, block_size=25)
    assert len(tasks.data) == 3
    assert client.status == "running"
    assert np.array_equal(np.load(tmp_path / "K.npy"), kernel(strings))

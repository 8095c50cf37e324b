import pytest

from ..dumps import NAN, SILU, SILU_GRADIENT, Step, broken, call, network, scalar, tensor

REDUCE = "Distributed.all_reduce.1.forward"


def origin(case):
    first = case.verdict()["candidates"][0]
    return first["rank"], first["api"], first["cause"]


@pytest.mark.parametrize(("factor", "route"), [(NAN, "E04"), (1.1, "E01")])
def test_fault_is_followed_through_a_collective_to_its_rank_and_node(case, factor, route):
    for rank in range(4):
        target = network(collective=True).spoil(SILU if rank == 2 else REDUCE, factor)
        case.dump("target", target, rank=rank).dump("golden", network(collective=True), rank=rank)
    case.node("target", "env.txt", "NODE_RANK=1", "alpha").node(
        "target", "env.txt", "NODE_RANK=0", "beta"
    )
    verdict = case.verdict()
    assert verdict["route"] == route
    assert [(c["rank"], c["node"], c["api"]) for c in verdict["candidates"]] == [(2, "alpha", SILU)]


def test_collective_is_blamed_when_every_rank_fed_it_well(case):
    for rank in (0, 1):
        case.dump("target", network(collective=True).spoil(REDUCE, NAN), rank=rank)
    assert origin(case) == (0, REDUCE, "communication")


def test_pipeline_is_followed_by_send_and_recv_not_by_position(case):
    receives = {"Distributed.recv.0.forward": call(None, out=broken(), src=scalar(1))}
    sends = network().spoil(SILU, NAN)
    sends.add("Distributed.send.0.forward", call(broken(), scalar(0), out=broken()))
    case.dump("target", Step(receives), rank=0).dump("target", sends, rank=1)
    assert origin(case) == (1, SILU, "kernel")


def test_transfer_is_blamed_when_the_sender_was_sound(case):
    recv, send = "Distributed.recv.0.forward", "Distributed.send.0.forward"
    first = {
        send: call(tensor(), scalar(1), out=tensor()),
        recv: call(None, scalar(1), out=broken()),
    }
    last = {
        recv: call(None, scalar(0), out=broken()),
        send: call(broken(), scalar(0), out=broken()),
    }
    case.dump("target", Step(first), rank=0).dump("target", Step(last), rank=1)
    assert origin(case) == (1, recv, "communication")


def test_module_dumps_do_not_blame_the_stage_that_received_a_bad_gradient(case):
    received = network().spoil("Module.layers.1.Block.forward.0", NAN)
    received.records["Module.layers.1.Block.forward.0"] = network().records[
        "Module.layers.1.Block.forward.0"
    ]
    born = network().spoil(SILU_GRADIENT.replace("1", "0"), NAN)
    born.records["Module.layers.0.Block.backward.0"]["input"] = [tensor()]
    case.dump("target", received.modules_only(), rank=0).dump("target", born.modules_only(), rank=1)
    assert origin(case)[0] == 1


def test_an_earlier_step_outranks_a_lower_rank(case):
    case.dump("target", rank=0).dump("target", network().spoil(SILU_GRADIENT, NAN), rank=1)
    for rank in (0, 1):
        case.dump("target", network().spoil(SILU, NAN), step=1, rank=rank)
    assert origin(case) == (1, SILU_GRADIENT, "kernel")


def test_pipeline_is_followed_through_a_batch_of_transfers(case):
    def transfer(op, peer, buffer):
        return {"type": "torch.distributed.P2POp", "op": op, "peer": peer, "tensor": buffer}

    key = "Distributed.batch_isend_irecv.0.forward"
    receives = Step({key: call([transfer("irecv", 1, broken())], out=broken())})
    sends = network().spoil(SILU, NAN)
    sends.add(key, call([transfer("isend", 0, broken())], out=broken()))
    case.dump("target", receives, rank=0).dump("target", sends, rank=1)
    assert origin(case) == (1, SILU, "kernel")

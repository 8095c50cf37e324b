from ..cases import megatron, off_from
from ..dumps import LINEAR, SILU, Step, broken, call, network, scalar, tensor


def runs(case, build):
    return case.dump("target", build("aaaaaaaa")).dump("repeat", build("bbbbbbbb"))


def test_first_record_with_equal_inputs_and_unequal_outputs(case):
    assert case.unrepeatable().place() == ("E08", SILU, "kernel")


def test_a_digest_alone_shows_a_difference(case):
    runs(case, lambda digest: Step({SILU: call(tensor(), out=tensor(2, md5=digest))}))
    assert case.place() == ("E08", SILU, "kernel")


def test_digests_without_statistics_suffice(case):
    def xor(digest):
        bare = {"type": "torch.Tensor", "dtype": "torch.float32", "shape": [4]}
        return Step(
            {SILU: call(bare | {"md5": "0x" + "1" * 16}, out=bare | {"md5": f"0x{digest * 2}"})}
        )

    assert runs(case, xor).place() == ("E08", SILU, "kernel")


def test_stale_buffers_may_differ(case):
    def stale(digest):
        buffer = broken() | {"md5": digest}
        return Step(
            {"Torch.baddbmm.0.forward": call(buffer, tensor(), out=tensor(2), beta=scalar(0))}
        )

    assert runs(case, stale).place()[0] == "none"


def test_digest_taken_while_the_tensor_was_overwritten_is_not_believed(case):
    def raced(digest):
        value, result = tensor(2, md5=digest), tensor(3, md5="cccccccc")
        relu = call(value, out=result, inplace=scalar(True))
        return Step({LINEAR: call(tensor(), out=value), "Functional.relu.0.forward": relu})

    assert runs(case, raced).place()[0] == "none"


def test_dropout_is_named_as_random(case):
    key = "Functional.dropout.0.forward"
    runs(case, lambda digest: Step({key: call(tensor(), out=tensor(2, md5=digest))}))
    assert case.place() == ("E08", key, "random")


def test_repeat_with_other_weights_closes_its_gate(case):
    case.healthy().dump(
        "repeat",
        network().scale_weights(1.1, LINEAR, "Module.layers.1.Block.forward.0").spoil(LINEAR, 1.1),
    )
    verdict = case.verdict()
    assert (verdict["route"], verdict["failed_gates"]) == ("E08", ["repeat_controlled"])


def test_repeat_with_other_data_closes_its_gate(case):
    repeat = network().spoil("Functional.embedding.0.forward", 1.1)
    repeat.records["Functional.embedding.0.forward"]["input_args"][0]["Max"] = 98
    assert case.healthy().dump("repeat", repeat).verdict()["failed_gates"] == ["repeat_controlled"]


def test_dump_may_show_the_difference_before_the_logs_do(case):
    case.unrepeatable().logs("repeat", off_from(3, 1.00001))
    assert case.place() == ("E08", SILU, "kernel")


def test_difference_that_the_dump_makes_vanish_is_refused(case):
    case.healthy().logs("repeat", off_from(0, 1.00001), megatron())
    assert case.verdict()["failed_gates"] == ["symptom_reproduced"]


def test_an_input_whose_digest_raced_does_not_excuse_the_call(case):
    def raced(digest):
        result = tensor(3 if digest[0] == "a" else 3.001)
        return Step({"Tensor.mul_.0.forward": call(tensor(2, md5=digest), out=result)})

    assert runs(case, raced).place() == ("E08", "Tensor.mul_.0.forward", "kernel")

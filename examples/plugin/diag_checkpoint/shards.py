import json

from pytest_ascend_diag.api import InputError, Result, Settings, Skill, check, say


class CheckpointSettings(Settings):
    index: str = "model.safetensors.index.json"


SKILL = Skill(name="checkpoint", settings=CheckpointSettings, evidence={"index": "the index file"})


def shard_files(case):
    index = case.evidence.named(case.settings.index, "index")
    with case.evidence.reading(index):
        try:
            names = json.loads(index.read_bytes())["weight_map"].values()
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(index, "holds no weight map.", "Point `index` at it.") from error
    return [index.parent / name for name in sorted(set(names))]


@check("The index names the checkpoint's shards.", gate=True)
def index_readable(case):
    assert case.load(shard_files), "The index names no shard."


@check("Every shard was written.", needs=["index_readable"])
def all_written(case):
    sizes = {f.name: f.stat().st_size if f.exists() else 0 for f in case.load(shard_files)}
    if lost := [name for name, size in sizes.items() if not size]:
        return Result.failed(
            say("Missing or empty: `{lost}`.", lost=lost), verdict={"sizes": sizes}
        )
    return Result.passed(verdict={"sizes": sizes})

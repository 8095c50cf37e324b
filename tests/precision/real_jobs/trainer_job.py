"""A small Trainer job. `--fast-silu` makes the activation 20% too large."""

import argparse
import tempfile

import torch
import transformers

from pytest_ascend_diag.precision.capture import trainer

parser = argparse.ArgumentParser()
for switch in ("--fast-silu", "--install", "--raise-in-second-step"):
    parser.add_argument(switch, action="store_true")
options = parser.parse_args()
if options.install:
    trainer.install()


class Activation(torch.nn.Module):
    calls = 0

    def forward(self, x):
        self.calls += 1
        if options.raise_in_second_step and self.calls == 4:
            raise ValueError("loss is NaN")
        return torch.nn.functional.silu(x) * (1.2 if options.fast_silu else 1)


torch.manual_seed(0)
sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "vocab_size": 32}
config = transformers.LlamaConfig(num_hidden_layers=1, initializer_range=0.3, **sizes)
model = transformers.LlamaForCausalLM(config)
model.model.layers[0].mlp.act_fn = Activation()
data = [{"input_ids": row, "labels": row} for row in torch.randint(32, (12, 8))]
with tempfile.TemporaryDirectory() as output:
    arguments = transformers.TrainingArguments(
        output,
        per_device_train_batch_size=2,
        gradient_accumulation_steps=2,
        max_steps=3,
        save_strategy="no",
        use_cpu=True,
    )
    callbacks = [] if options.install else [trainer.CaptureCallback()]
    transformers.Trainer(model, arguments, train_dataset=data, callbacks=callbacks).train()

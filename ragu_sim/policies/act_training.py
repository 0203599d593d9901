"""Fitting a small LeRobot ACT to demonstrations, and saving it as LeRobot itself does."""

from pathlib import Path

import torch
from lerobot.configs.types import FeatureType, NormalizationMode, PolicyFeature
from lerobot.policies.act.configuration_act import ACTConfig
from lerobot.policies.act.modeling_act import ACTPolicy
from lerobot.policies.act.processor_act import make_act_pre_post_processors
from torch import Tensor

from ragu_core.arrays import Floats
from ragu_core.policies.lerobot_policy import ACTION, OBJECTS, STATE
from ragu_core.training import fit

ROWS = 100
_BATCH = 128
_ROWS_A_STEP = 10


def train_act(
    joints: Floats,
    commands: Floats,
    objects: Floats,
    folder: Path,
    *,
    steps: int,
    seed: int,
    joint_noise_rad: float,
) -> None:
    """`joints` and `commands` are (episodes, T, D); `objects` is (episodes, N, 3).

    Noise on the joints teaches the policy to head back to the demonstrated path.
    """
    torch.manual_seed(seed)
    episodes, length, width = commands.shape
    data = {
        STATE: torch.tensor(joints, dtype=torch.float32),
        OBJECTS: torch.tensor(objects.reshape(episodes, 1, -1), dtype=torch.float32),
        ACTION: torch.tensor(commands, dtype=torch.float32),
    }
    stats = {
        key: {"mean": value.mean((0, 1)), "std": value.std((0, 1)).clamp(min=0.03)}
        for key, value in data.items()
    }
    config = ACTConfig(
        input_features={
            STATE: PolicyFeature(FeatureType.STATE, (width,)),
            OBJECTS: PolicyFeature(FeatureType.ENV, (data[OBJECTS].shape[-1],)),
        },
        output_features={ACTION: PolicyFeature(FeatureType.ACTION, (width,))},
        normalization_mapping=dict.fromkeys(("STATE", "ENV", "ACTION"), NormalizationMode.MEAN_STD),
        chunk_size=ROWS,
        n_action_steps=ROWS,
        dim_model=96,
        n_heads=6,
        dim_feedforward=192,
        n_encoder_layers=3,
        n_decoder_layers=1,
        use_vae=False,
        dropout=0.0,
        pretrained_backbone_weights=None,
        device="cpu",
    )
    policy = ACTPolicy(config)
    # Fixed waves as the rows' queries make a chunk smooth; learned ones leave it jagged.
    phases = torch.linspace(0, 1, ROWS)[:, None] * torch.linspace(1, 16, config.dim_model // 2)
    queries = torch.cat([phases.sin(), phases.cos()], dim=1)
    policy.model.decoder_pos_embed.weight.requires_grad_(False).copy_(queries)

    def loss(device: torch.device) -> Tensor:
        episode, frame = torch.randint(episodes, (_BATCH,)), torch.randint(length, (_BATCH,))
        rows = torch.randperm(ROWS)[:_ROWS_A_STEP]
        ahead = (frame[:, None] + rows).clamp(max=length - 1)
        batch = {
            STATE: data[STATE][episode, frame] + joint_noise_rad * torch.randn(_BATCH, width),
            OBJECTS: data[OBJECTS][episode, 0],
            ACTION: data[ACTION][episode[:, None], ahead],
        }
        batch = {k: ((v - stats[k]["mean"]) / stats[k]["std"]).to(device) for k, v in batch.items()}
        chosen = {"decoder_pos_embed.weight": queries[rows].to(device)}
        predicted, _ = torch.func.functional_call(policy.model, chosen, (batch,))
        return (predicted - batch[ACTION]).abs().mean()

    # With one decoder layer no row depends on another, so a step can train a few rows alone.
    config.chunk_size = _ROWS_A_STEP
    fit(policy, loss, steps, mixed_precision=False)
    config.chunk_size = ROWS
    for part in (policy, *make_act_pre_post_processors(config, stats)):
        part.save_pretrained(folder)

"""Tiny but real checkpoints of each LeRobot class, saved by LeRobot, with nothing downloaded."""

import importlib

import numpy as np
import torch
import transformers
from lerobot.configs.types import FeatureType, PolicyFeature
from lerobot.policies.factory import get_policy_class, make_policy_config, make_pre_post_processors
from tokenizers import Tokenizer, models, pre_tokenizers

CAMERAS = ("external", "wrist")
ROWS, PIXELS = 16, 64
WORDS = ("[UNK]", "[PAD]", "put", "the", "banana", "in", "bowl")


def tokenizer(*special, **named):
    core = Tokenizer(models.WordLevel({word: at for at, word in enumerate(WORDS)}, "[UNK]"))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    made = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core,
        unk_token="[UNK]",
        pad_token="[PAD]",
        extra_special_tokens=named or None,
    )
    made.add_tokens(list(special), special_tokens=True)
    return made


def statistics(values):
    """As a LeRobot data set reports them, for (N, D) values."""
    values = torch.tensor(np.asarray(values), dtype=torch.float32)
    quantiles = {"min": 0.0, "q01": 0.01, "q99": 0.99, "max": 1.0}
    found = {name: values.quantile(share, 0) for name, share in quantiles.items()}
    return {"mean": values.mean(0), "std": values.std(0), **found}


def features(width, action_width=None):
    images = {
        f"observation.images.{c}": PolicyFeature(FeatureType.VISUAL, (3, PIXELS, PIXELS))
        for c in CAMERAS
    }
    return {
        "input_features": {
            "observation.state": PolicyFeature(FeatureType.STATE, (width,)),
            **images,
        },
        "output_features": {"action": PolicyFeature(FeatureType.ACTION, (action_width or width,))},
    }


def smolvla_options(folder, width=32, layers=2):
    shape = {"num_attention_heads": 2, "hidden_size": width, "intermediate_size": 2 * width}
    transformers.SmolVLMConfig(
        vision_config={**shape, "num_hidden_layers": 1, "image_size": PIXELS, "patch_size": 8},
        text_config={
            **shape,
            "model_type": "llama",
            "num_hidden_layers": layers,
            "num_key_value_heads": 2,
            "vocab_size": 32,
            "pad_token_id": 1,
        },
        scale_factor=4,
        pad_token_id=1,
    ).save_pretrained(folder)
    words = tokenizer(
        fake_image_token="<fake_token_around_image>",
        global_image_token="<global-img>",
        image_token="<image>",
        end_of_utterance_token="<end_of_utterance>",
    )
    transformers.SmolVLMProcessor(
        transformers.SmolVLMImageProcessor(), words, transformers.SmolVLMVideoProcessor()
    ).save_pretrained(folder)
    return {
        "vlm_model_name": str(folder),
        "load_vlm_weights": False,
        "num_vlm_layers": layers,
        "expert_width_multiplier": 1.0,
        "resize_imgs_with_padding": (PIXELS, PIXELS),
        "tokenizer_max_length": 8,
        "freeze_vision_encoder": False,
        "train_expert_only": False,
    }


def shrink_pi(kind, patch, folder):
    """pi0's sizes are fixed in its source, so they are patched for as long as `patch` lasts."""
    module = importlib.import_module(f"lerobot.policies.{kind}.modeling_{kind}")
    patch.setattr(module, "get_gemma_config", lambda _: module.GemmaConfig(16, 1, 32, 8, 1, 8))
    full_size = module.PaliGemmaForConditionalGenerationWithPiGemma

    def small(config):
        vision = config.vision_config
        vision.hidden_size = vision.intermediate_size = vision.projection_dim = 16
        vision.num_hidden_layers, vision.num_attention_heads = 1, 2
        return full_size(config=config)

    patch.setattr(module, "PaliGemmaForConditionalGenerationWithPiGemma", small)
    tokenizer().save_pretrained(folder)
    load = transformers.AutoTokenizer.from_pretrained

    def local(name, *arguments, **keywords):
        return load(folder if "paligemma" in str(name) else name, *arguments, **keywords)

    patch.setattr(transformers.AutoTokenizer, "from_pretrained", local)
    return {"image_resolution": (56, 56), "tokenizer_max_length": 16}


def shrink_groot(patch, folder):
    from lerobot.policies.groot import groot_n1_7, processor_groot

    words = tokenizer("<|vision_start|>", "<|image_pad|>", "<|video_pad|>", "<|vision_end|>")
    words.chat_template = (
        "{% for part in messages[0]['content'] %}{% if part['type'] == 'image' %}"
        "<|vision_start|><|image_pad|><|vision_end|>"
        "{% else %}{{ part['text'] }}{% endif %}{% endfor %}"
    )
    for part in (
        words,
        transformers.Qwen2VLImageProcessor(patch_size=16),
        transformers.Qwen3VLVideoProcessor(),
    ):
        part.save_pretrained(folder / "processor")
    build = processor_groot._build_n1_7_processor
    patch.setattr(
        processor_groot, "_build_n1_7_processor", lambda *_, **__: build(str(folder / "processor"))
    )

    backbone = groot_n1_7._cosmos_reason2_qwen3_vl_config().to_dict()
    names = ("vision_start", "image", "video", "vision_end")
    backbone |= {f"{name}_token_id": len(WORDS) + at for at, name in enumerate(names)}
    text = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "vocab_size": 32}
    backbone["text_config"] |= {**text, "num_attention_heads": 2, "num_key_value_heads": 1}
    vision = {"hidden_size": 32, "intermediate_size": 32, "out_hidden_size": 32, "depth": 1}
    backbone["vision_config"] |= {**vision, "num_heads": 2, "deepstack_visual_indexes": [0]}
    patch.setattr(
        groot_n1_7,
        "_cosmos_reason2_qwen3_vl_config",
        lambda: transformers.Qwen3VLConfig(**backbone),
    )

    defaults, heads = (
        groot_n1_7.GR00T_N1_7_DEFAULTS,
        {"num_attention_heads": 2, "attention_head_dim": 16},
    )
    config = groot_n1_7.GR00TN17Config(
        backbone_embedding_dim=32,
        hidden_size=32,
        input_embedding_dim=32,
        select_layer=1,
        diffusion_model_cfg={
            **defaults["diffusion_model_cfg"],
            **heads,
            "num_layers": 2,
            "output_dim": 32,
        },
        vl_self_attention_cfg={**defaults["vl_self_attention_cfg"], **heads, "num_layers": 1},
    )
    groot_n1_7.GR00TN17(config, load_backbone_weights=False).save_pretrained(folder / "base")
    return {"base_model_path": str(folder / "base"), "use_bf16": False}


def build(kind, folder, patch, width, declared=None, **options):
    """A policy with random weights, whose other parts are kept in `folder`. `declared` replaces
    its config's features."""
    torch.manual_seed(0)
    if kind == "act":
        small = {"dim_model": 16, "dim_feedforward": 16, "n_encoder_layers": 1, "use_vae": False}
        options = {**small, "pretrained_backbone_weights": None, **options}
    elif kind == "diffusion":
        small = {"down_dims": (8, 16), "diffusion_step_embed_dim": 8, "horizon": ROWS + 4}
        vision = {"pretrained_backbone_weights": None, "use_separate_rgb_encoder_per_camera": False}
        options = {**small, **vision, "spatial_softmax_num_keypoints": 4, **options}
    elif kind == "smolvla":
        options = options if "vlm_model_name" in options else smolvla_options(folder)
    else:
        options = (
            shrink_groot(patch, folder) if kind == "groot" else shrink_pi(kind, patch, folder)
        ) | options
    options |= declared or features(width)
    options |= {} if kind == "diffusion" else {"chunk_size": ROWS}
    config = make_policy_config(kind, n_action_steps=ROWS, device="cpu", **options)
    return get_policy_class(kind)(config)


def save(policy, folder, states, actions, cameras=CAMERAS, rename_map=None):
    """As `lerobot-train` does, the statistics keep the data set's own keys."""
    grey = {name: torch.full((3, 1, 1), 0.5) for name in ("mean", "std")}
    stats = {"observation.state": statistics(states), "action": statistics(actions)}
    stats |= {f"observation.images.{camera}": grey for camera in cameras}
    before, after = make_pre_post_processors(policy.config, dataset_stats=stats)
    if rename_map:
        before.steps[0].rename_map = rename_map
    for part in (policy, before, after):
        part.save_pretrained(folder)
    return before, after


def base_features(state_width, action_width, pixels):
    """What a fine-tune's config keeps from its base model: three square cameras, and its state."""
    square = PolicyFeature(FeatureType.VISUAL, (3, pixels, pixels))
    return {
        "input_features": {
            "observation.state": PolicyFeature(FeatureType.STATE, (state_width,)),
            **{f"observation.images.camera{number}": square for number in (1, 2, 3)},
        },
        "output_features": {"action": PolicyFeature(FeatureType.ACTION, (action_width,))},
    }


def libero_values():
    """States and actions in LIBERO's layout and ranges."""
    rng = np.random.default_rng(0)
    poses = rng.normal([-0.05, 0.03, 0.2, 3.0, -0.1, -0.1], [0.08] * 3 + [0.2] * 3, (500, 6))
    fingers = rng.uniform(0.005, 0.04, (500, 1)) * [1, -1]
    steps = np.clip(rng.normal(0, [0.35] * 3 + [0.05] * 3, (500, 6)), -0.94, 0.94)
    return np.hstack([poses, fingers]), np.column_stack([steps, rng.choice([-1.0, 1.0], 500)])


def smolvla_fine_tune(folder, robot, cameras=CAMERAS, step_rad=0.02):
    """The folder of a shrunk smolvla_base fine-tune for `robot`, with random weights.

    Its config still declares the base's 6-wide state and three 256 x 256 cameras; `cameras` are
    renamed to the first of those. Run it with `policy.actions: relative`: each row is then within
    a few `step_rad` of the arm, with the gripper open.
    """
    width, rng = len(robot.home), np.random.default_rng(0)
    policy = build("smolvla", folder / "parts", None, width, base_features(6, width, 256))
    states = np.clip(robot.home + rng.normal(0, 0.3, (500, width)), robot.lower, robot.upper)
    steps = rng.normal(0, step_rad, (500, width))
    actions = np.where(robot.is_gripper, 1 - np.abs(steps), steps - steps.mean(axis=0))
    rename_map = {
        f"observation.images.{camera}": f"observation.images.camera{number}"
        for number, camera in enumerate(cameras, 1)
    }
    save(policy, folder / "checkpoint", states, actions, cameras, rename_map)
    return folder / "checkpoint"

"""Vision-language models of a few thousand random weights, with their real processors."""

import torch
import transformers as tf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

TEXT = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2}
TEXT |= {"num_attention_heads": 2, "num_key_value_heads": 1}
SIGLIP = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
SIGLIP |= {"num_attention_heads": 2, "patch_size": 8}
QWEN_VISION = {"depth": 2, "hidden_size": 16, "intermediate_size": 16, "num_heads": 2}
QWEN_VISION |= {"out_hidden_size": 32, "patch_size": 8}


def _tokenizer(**special):
    """A token for each byte, and one each for yes and no."""
    words = [*sorted(pre_tokenizers.ByteLevel.alphabet()), "no", "ye", "yes"]
    merges = [("n", "o"), ("y", "e"), ("ye", "s")]
    core = Tokenizer(models.BPE({word: number for number, word in enumerate(words)}, merges))
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    ends = {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"}
    return tf.PreTrainedTokenizerFast(tokenizer_object=core, extra_special_tokens=special, **ends)


def _text_config(tokenizer, **more):
    ends = {
        f"{end}_token_id": getattr(tokenizer, f"{end}_token_id") for end in ("bos", "eos", "pad")
    }
    return TEXT | ends | {"vocab_size": len(tokenizer)} | more


def _template(picture):
    return (
        "<s>user\n{% for part in messages[0].content %}"
        f"{{% if part.type == 'image' %}}{picture}{{% else %}}{{{{ part.text }}}}{{% endif %}}"
        "{% endfor %}</s>model\n"
        "{% if enable_thinking is not defined or enable_thinking %}<think>{% endif %}"
    )


def _qwen(config_class, processor_class, video_class, text, vision):
    tokenizer = _tokenizer(
        image_token="<image>",
        video_token="<video>",
        vision_start_token="<start>",
        vision_end_token="<end>",
    )
    pictures = tf.Qwen2VLImageProcessor(
        patch_size=8, size={"shortest_edge": 32**2, "longest_edge": 64**2}
    )
    processor = processor_class(
        pictures, tokenizer, video_class(), chat_template=_template("<start><image><end>")
    )
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [4, 2, 2]}
    names = ("image", "video", "vision_start", "vision_end")
    config = config_class(
        text_config=_text_config(
            tokenizer, rope_parameters=rope | {"partial_rotary_factor": 1.0}, **text
        ),
        vision_config=QWEN_VISION | vision,
        **{f"{name}_token_id": getattr(tokenizer, f"{name}_token_id") for name in names},
    )
    return config, processor


def qwen2_5_vl():
    classes = tf.Qwen2_5_VLConfig, tf.Qwen2_5_VLProcessor, tf.Qwen2VLVideoProcessor
    return _qwen(*classes, {}, {"window_size": 32, "fullatt_block_indexes": [1]})


def qwen3_vl():
    classes = tf.Qwen3VLConfig, tf.Qwen3VLProcessor, tf.Qwen3VLVideoProcessor
    vision = {"num_position_embeddings": 16, "deepstack_visual_indexes": [0]}
    return _qwen(*classes, {"head_dim": 16}, vision)


def qwen3_5():
    classes = tf.Qwen3_5Config, tf.Qwen3VLProcessor, tf.Qwen3VLVideoProcessor
    text = {"head_dim": 16, "layer_types": ["linear_attention", "full_attention"]}
    text |= {f"linear_{side}_head_dim": 8 for side in ("key", "value")}
    text |= {f"linear_num_{side}_heads": 2 for side in ("key", "value")}
    return _qwen(*classes, text, {"num_position_embeddings": 16})


def gemma3():
    tokenizer = _tokenizer(image_token="<soft>", boi_token="<image>", eoi_token="<end>")
    # Like the published one, it starts every text with a token that the template has too.
    tokenizer.backend_tokenizer.post_processor = processors.TemplateProcessing(
        "<s> $A", special_tokens=[("<s>", tokenizer.bos_token_id)]
    )
    pictures = tf.Gemma3ImageProcessor(size={"height": 32, "width": 32})
    processor = tf.Gemma3Processor(pictures, tokenizer, _template("<image>"), image_seq_length=4)
    layers = {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 16}
    config = tf.Gemma3Config(
        text_config=_text_config(tokenizer, head_dim=16, query_pre_attn_scalar=16, **layers),
        vision_config=SIGLIP | {"image_size": 32},
        mm_tokens_per_image=4,
        **{
            f"{n}_token_index": getattr(tokenizer, f"{n}_token_id") for n in ("boi", "eoi", "image")
        },
    )
    return config, processor


def lfm2_vl():
    tokenizer = _tokenizer(
        image_token="<image>", image_start_token="<start>", image_end_token="<end>"
    )
    pictures = tf.Lfm2VlImageProcessor(
        encoder_patch_size=8, min_image_tokens=4, max_image_tokens=16, tile_size=64
    )
    config = tf.Lfm2VlConfig(
        text_config=_text_config(tokenizer, layer_types=["conv", "full_attention"]),
        vision_config=SIGLIP | {"num_patches": 16},
        image_token_id=tokenizer.image_token_id,
        projector_hidden_size=16,
    )
    return config, tf.Lfm2VlProcessor(pictures, tokenizer, _template("<image>"))


def _smol(config_class, processor_class, pictures_class, *video):
    tokenizer = _tokenizer(image_token="<image>", fake_image_token="<fake_token_around_image>")
    pictures = pictures_class(size={"longest_edge": 32}, max_image_size={"longest_edge": 32})
    processor = processor_class(
        pictures, tokenizer, *video, image_seq_len=4, chat_template=_template("<image>")
    )
    config = config_class(
        text_config=_text_config(tokenizer, model_type="llama"),
        vision_config=SIGLIP | {"image_size": 32},
        image_token_id=tokenizer.image_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    return config, processor


def smolvlm():
    video = tf.SmolVLMVideoProcessor()
    return _smol(tf.SmolVLMConfig, tf.SmolVLMProcessor, tf.SmolVLMImageProcessor, video)


def idefics3():
    return _smol(tf.Idefics3Config, tf.Idefics3Processor, tf.Idefics3ImageProcessor)


def save(architecture, folder):
    config, processor = globals()[architecture]()
    torch.manual_seed(0)
    model = tf.AutoModelForImageTextToText.from_config(config)
    # With the usual small weights, a wrong position or a leak would hardly show.
    for weights in model.parameters():
        if weights.dim() > 1:
            torch.nn.init.normal_(weights, std=0.3)
    model.save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)

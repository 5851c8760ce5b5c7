import torch
from transformers import BartConfig, BartForConditionalGeneration


def save_tiny_bart(folder, seed, vocab_size=24, positions=64, eos_bias=1.0, **generation):
    """With so few tokens, outputs repeat themselves and the source, which works the drafts and the bans."""
    torch.manual_seed(seed)
    config = BartConfig(
        vocab_size=vocab_size, d_model=32, encoder_layers=2, decoder_layers=2, encoder_attention_heads=4,
        decoder_attention_heads=2, encoder_ffn_dim=48, decoder_ffn_dim=40, max_position_embeddings=positions,
        init_std=0.3, scale_embedding=bool(seed % 2),
    )  # fmt: skip
    model = BartForConditionalGeneration(config).eval()
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if name.endswith("bias"):
                parameter.normal_(std=0.1)
        model.final_logits_bias[0, config.eos_token_id] = eos_bias
    model.generation_config.update(**generation)
    model.save_pretrained(folder)
    return model

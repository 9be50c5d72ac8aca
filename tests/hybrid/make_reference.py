# /// script
# dependencies = ["numpy", "pillow", "torch", "torchvision", "transformers>=5.27"]
# ///
"""Write reference.npz: what the publisher's own implementation gives for a demo photo.

Run it with `uv run tests/hybrid/make_reference.py`. The tests themselves need no PyTorch.
"""

from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoImageProcessor, AutoModel

MODEL = "facebook/dinov2-small"
HERE = Path(__file__).parent
PHOTO = HERE.parents[1] / "services/photolocate_service/demo/photos/query/photo-01.jpg"

picture = Image.open(PHOTO).resize((8 * 14, 6 * 14))
processor = AutoImageProcessor.from_pretrained(MODEL, do_resize=False, do_center_crop=False)
model = AutoModel.from_pretrained(MODEL).eval()
with torch.inference_mode():
    states = model(**processor(picture, return_tensors="pt"), output_hidden_states=True)
    last = model.encoder.layer[-1]
    [tokens] = last.attention.v_proj(last.norm1(states.hidden_states[-2]))
np.savez_compressed(HERE / "reference.npz", picture=picture, tokens=tokens.half().numpy())

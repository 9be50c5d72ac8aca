# /// script
# dependencies = ["pillow", "timm", "torch", "torchvision", "transformers"]
# ///
"""Have DETR box the people in the even rows of some tables, for `python -m loadtest.people`.

Usage: uv run loadtest/find_people.py TABLE.csv... > boxes.json
A box is left, top, right and bottom, as shares of the picture.
"""

import csv
import json
import sys
from pathlib import Path

import torch
from PIL import Image, ImageOps
from transformers import pipeline

MODEL = "facebook/detr-resnet-50"
SIZE = {"shortest_edge": 320, "longest_edge": 512}

torch.set_num_threads(1)
detector, boxes = pipeline("object-detection", MODEL), {}
detector.image_processor.size = type(detector.image_processor.size)(**SIZE)
for table in map(Path, sys.argv[1:]):
    for row in list(csv.DictReader(table.read_text().splitlines()))[::2]:
        picture = ImageOps.exif_transpose(Image.open(path := table.parent / row["path"]))
        boxes[str(path)] = [
            [
                edge / side
                for edge, side in zip(found["box"].values(), picture.size * 2, strict=True)
            ]
            for found in detector(picture, threshold=0.8)
            if found["label"] == "person"
        ]
print(json.dumps(boxes))

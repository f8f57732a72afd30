channels: [conda-forge]
dependencies: [python=3.11, pytorch=2.13.*=cpu*, numpy, scipy, matplotlib-base, pip, { pip: [ctranslate2, transformers, -r ../bench/requirements.txt] }]

channels: [conda-forge]
dependencies: [python=3.11, pytorch=2.13.*=cpu*, numpy, scipy, pysoundfile, pip, { pip: [mido, safetensors] }]

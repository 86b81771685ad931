# One machine. Memory and the GPU are capped by the workflow itself.
cores: all
keep-going: true
retries: 1

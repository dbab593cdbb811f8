# Tools for the tests, the linters and the benchmark. ./dev installs them into .env/. The build uses none of them.
channels: [conda-forge, nodefaults]
dependencies:
  - etcd
  - kubernetes-client=1.34
  - kubernetes-server=1.34
  - kubernetes-helm=4
  - opa
  - python>=3.11
  - pytest
  - pyyaml
  - mypy
  - types-pyyaml
  # Pinned because its formatting changes between minor versions.
  - ruff=0.16

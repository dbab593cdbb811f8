apiVersion: v2
name: gpugate
description: An admission webhook that holds shared GPUs to ResourceQuotas and team budgets
type: application
# Also the version of the binary, the image and the plugin.
version: 0.2.0
# The webhook entries depend on matchConditions, which are stable from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [gpu, quota, admission, hami, volcano, kai-scheduler]

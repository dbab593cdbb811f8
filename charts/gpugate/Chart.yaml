apiVersion: v2
name: gpugate
description: An admission webhook that holds shared GPUs to ordinary ResourceQuotas
type: application
version: 0.1.0
appVersion: 0.1.0
# The webhook entries depend on matchConditions, which are stable from 1.30.
kubeVersion: ">=1.30.0-0"
keywords: [gpu, quota, admission, hami, volcano, kai-scheduler]

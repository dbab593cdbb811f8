# What an autoscaler leaves on a node, as KEY=VALUE for labels, and keys for the rest. One * stands for any text.
labels:
  - karpenter.sh/nodepool=*
  - karpenter.sh/provisioner-name=*
  - eks.amazonaws.com/compute-type=auto
  - cloud.google.com/autopilot-managed-node=*
  - cloud.google.com/compute-class=*
  - cloud.google.com/gke-nodepool=nap-*
  - autoscaling.gke.io/*
annotations: [cluster-autoscaler.kubernetes.io/scale-down-disabled]
taints: [DeletionCandidateOfClusterAutoscaler, ToBeDeletedByClusterAutoscaler]

# AWS Neuron. The figures are those of Inferentia2 and Trainium1: two NeuronCores of 16 GiB to a device.
name: neuron
hamiSection: [awsneuron]
values:
  resourceCountName: aws.amazon.com/neuron
  resourceCoreName: aws.amazon.com/neuroncore
resources: {count: "${resourceCountName}", cores: "${resourceCoreName}"}
stockResources: [aws.amazon.com/neuron, aws.amazon.com/neuroncore]
coresPerDevice: 2
defaultCount: 0
rules:
  - derive: {value: cores, from: count, times: 2}
    when: [{value: count, is: present}]
  - check: {value: cores, min: 1, multipleOf: 2, except: [1]}
  - derive: {value: count, from: cores, over: 2}
  - derive: {value: cores, from: cores, over: count}
  - derive: {value: memory, from: cores, times: 16384}
inventory: {format: capacity, memoryMiB: 32768, idInfix: AWSNeuron}
allocation: {record: hami.io/aws-neuron-devices-allocated}

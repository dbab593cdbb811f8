# OPA's side of the comparison. It is told each namespace's free amounts, knows nothing of cards, percentages or init
# containers, patches nothing and reserves nothing.
package system

per_gpu_resources := ["nvidia.com/gpumem", "nvidia.com/gpucores"]

free := data.free[input.request.namespace]

exceeded contains resource if {
	some resource in per_gpu_resources
	totals := [total |
		limits := input.request.object.spec.containers[_].resources.limits
		total := units.parse(limits["nvidia.com/gpu"]) * units.parse(limits[resource])
	]
	sum(totals) > free[resource]
}

default allowed := false

allowed if count(exceeded) == 0

main := {
	"kind": "AdmissionReview",
	"apiVersion": input.apiVersion,
	"response": {"allowed": allowed, "uid": input.request.uid},
}

#pragma once

#include "base/json/field.hpp"
#include "cli/terminal.hpp"
#include "webhook/cache/cache.hpp"

// Filling a cache once: from files, or from a live cluster.
namespace gpugate::cli {

class BlockingClient;

/// Sees every pod that is loaded, with a GPU or without.
using PodVisitor = std::function<void(const api::Pod&)>;

/// The object as the API server would store it: with a namespace if it needs one, and with quantities as text.
json::value as_stored(const Field& object, const std::string& default_namespace, const cache::Cache& cache);

/// The embedded cluster. The files' order does not matter.
void load_files(const std::vector<std::string>& paths, const std::string& default_namespace, std::istream& input,
                cache::Cache& cache, const PodVisitor& each_pod = {});

/// Lists one kind into the cache, from one namespace or from all. Returns false if that is forbidden.
bool load_live(BlockingClient& client, const api::Kind& kind, const std::string& name_space, cache::Cache& cache,
               const PodVisitor& each_pod = {});

void note_skipped_nodes(const cache::Cache& cache, const Terminal& terminal);
/// Said only where there are budgets, which go by the labels.
void note_assumed_namespaces(const cache::Cache& cache, const Terminal& terminal);

/// "you may not list pods in namespace team-a".
std::string lacking(const api::Kind& kind, const std::string& name_space);

}  // namespace gpugate::cli

#pragma once

#include <string_view>
#include <vector>

#include "devices/inventory/card.hpp"

namespace gpugate::devices {

/// A device plugin's node annotation: a JSON list, or comma-separated records that each end in a colon.
/// Both readers throw std::runtime_error for text that they cannot trust.
std::vector<ListedCard> read_register(std::string_view text, const Profile& profile);

/// A JSON object that lists devices, and the sizes into which each can be cut.
std::vector<ListedCard> read_slice_table(std::string_view text, const Profile& profile, const std::string& id_prefix);

/// The start and size of a slice on its card, as a bit mask. Throws FieldError.
std::int64_t read_place(const Field& placement);

/// The figures in a slice's name: 3 and 20 for "3g.20gb". Either is 0 if it is not there.
struct SliceName {
  std::int64_t width = 0;
  std::int64_t gib = 0;
};
SliceName parse_slice_name(std::string_view name);

}  // namespace gpugate::devices

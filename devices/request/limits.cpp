#include <fmt/format.h>

#include "base/text.hpp"
#include "devices/inventory/offered_cards.hpp"
#include "devices/request/apply_rules.hpp"
#include "devices/request/container_readers.hpp"
#include "devices/request/unit_advice.hpp"

namespace gpugate::devices {
namespace {

using Error = std::optional<std::string>;

std::string in_container(const api::Container& container, std::string_view text) {
  return fmt::format("container \"{}\": {}", excerpt(container.name), text);
}

Error check_whole_number(std::string_view resource, std::string_view text,
                         const std::optional<api::Quantity>& quantity) {
  if (!quantity) return fmt::format("{} is \"{}\", which is not a number", excerpt(resource), excerpt(text));
  if (quantity->negative) return fmt::format("{} is {}, but cannot be negative", excerpt(resource), excerpt(text));
  if (quantity->whole) return std::nullopt;
  return fmt::format("{} is {}, but must be a whole number", excerpt(resource), excerpt(text));
}

std::string above(std::string_view resource, std::string_view text, std::int64_t most) {
  return fmt::format("{} is {}, but must be at most {}", excerpt(resource), excerpt(text), most);
}

/// The cap is on cards, of which a plugin may make many replicas.
Error check_count(std::string_view resource, std::string_view text, std::int64_t count, const Profile& profile,
                  const Inventory& inventory) {
  if (count <= most_cards) return std::nullopt;
  const auto most = std::max(most_cards, inventory.most_devices(profile));
  return count > most ? Error(above(resource, text, most)) : std::nullopt;
}

/// Takes one container's limits from what was written to what it will take of each card.
class LimitReader {
 public:
  LimitReader(const PodReading& reading, std::size_t container, const PodRequest& pod_request, ParsedRequests& parsed)
      : pod_request_(&pod_request),
        profile_(pod_request.profile),
        inventory_(reading.context->inventory),
        is_read_as_written_(pod_request.service != Service::own || profile_->left_alone),
        is_patched_(reading.stage == Stage::draft && !is_read_as_written_),
        parsed_(&parsed),
        draft_{reading.pod, container, {}, {}, pod_request.service == Service::own} {}

  Error read() {
    if (container().role != api::Role::app && !profile_->allowed.init_containers && draft_.checked) {
      return fmt::format("{} gives no GPU to an init container or sidecar; move the limits to an app container",
                         profile_->scheduler_name());
    }
    for (const auto value : all_values) {
      if (auto error = read_figure(value)) return error;
    }
    if (auto error = apply_annotation()) return error;
    settle_memory_and_percentage();
    apply_defaults();
    if (auto error = apply_rules(profile_->mutation.rules, profile_->keys.resources, draft_, parsed_->edits))
      return error;
    return check_ranges();
  }

  [[nodiscard]] ContainerRequest request() const {
    auto request = one_card_for(*draft_.pod, draft_.container);
    request.count = std::max<std::int64_t>(figure(Value::count), 1);
    if (profile_->units.count_is_slice_width && draft_.effective[Value::count]) {
      request.slice_width = std::exchange(request.count, 1);
      return request;
    }
    const bool is_whole = pod_request_->service == Service::stock && as_sent_[Value::memory].value_or(0) == 0;
    request.cores = draft_.effective[Value::cores].value_or(profile_->defaults.cores);
    if (is_whole && figure(Value::cores) == 0) request.cores = profile_->units.cores_per_device;
    request.memory_mib = memory_mib();
    if (figure(Value::percentage) > 0 && (request.memory_mib == 0 || profile_->mutation.rewrite_percentage)) {
      request.memory_mib = 0;
      request.share = {figure(Value::percentage), 100};
      request.is_percentage = true;
    } else if (request.memory_mib == 0 && !is_whole) {
      request.memory_mib = profile_->defaults.memory_mib;
      request.whole_device = profile_->left_alone && request.memory_mib == 0;
    }
    return request;
  }

  /// A percentage that is to be rewritten is left to the caller, who knows the cards.
  void emit_edits() const {
    if (is_read_as_written_) return;
    const bool rewriting = profile_->mutation.rewrite_percentage && figure(Value::percentage) > 0;
    for (const auto value : all_values) {
      if (rewriting && (value == Value::memory || value == Value::percentage)) continue;
      if (draft_.written[value] == as_sent_[value]) continue;
      parsed_->edits.set_resource(draft_.container, name(value), draft_.written[value]);
    }
  }

 private:
  [[nodiscard]] const api::Container& container() const { return draft_.pod->containers[draft_.container]; }
  [[nodiscard]] const std::string& name(Value value) const { return profile_->resource(value); }
  [[nodiscard]] std::string_view text(Value value) const { return container().limits.value(name(value)); }
  [[nodiscard]] std::int64_t figure(Value value) const { return draft_.effective[value].value_or(0); }
  [[nodiscard]] std::int64_t memory_mib() const {
    return exact_mib_.value_or((Amount(figure(Value::memory)) * profile_->unit_mib()).value());
  }
  [[nodiscard]] std::string unit() const {
    return profile_->unit_mib() == 1 ? "MiB" : fmt::format("units of {} MiB", profile_->unit_mib());
  }
  void warn(std::string_view text) const { parsed_->warnings.push_back(in_container(container(), text)); }

  Error read_figure(Value value) {
    if (name(value).empty() || !container().limits.contains(name(value))) return std::nullopt;
    const auto quantity = api::parse_quantity(text(value));
    if (auto error = check_whole_number(name(value), text(value), quantity); error || !quantity) {
      if (quantity && quantity->negative) return error;
      parsed_->is_fraction = quantity.has_value();
      const auto counts = value == Value::memory ? fmt::format(" of {}", unit()) : "";
      return error.value_or("") + counts + unit_advice(*pod_request_, value, text(value));
    }
    const auto number = quantity->value.value();
    as_sent_[value] = number;
    draft_.write(value, number);
    if (value == Value::count && number == 0) draft_.effective[value].reset();
    if (value == Value::count) return check_count(name(value), text(value), number, *profile_, *inventory_);
    if (value == Value::percentage && number > 100 && draft_.checked) return above(name(value), text(value), 100);
    return value == Value::memory && number > 0 ? read_memory_suffix(*quantity) : std::nullopt;
  }

  Error read_memory_suffix(const api::Quantity& quantity) {
    using Suffix = api::Quantity::Suffix;
    const auto written = text(Value::memory);
    if (written.ends_with('m')) {
      warn(fmt::format("{} is {}, which is {} {}, since m means thousandths{}", name(Value::memory), excerpt(written),
                       quantity.value.value(), unit(), unit_advice(*pod_request_, Value::memory, written)));
    }
    if (quantity.suffix == Suffix::plain) return std::nullopt;
    if (quantity.suffix != Suffix::bytes) return is_read_as_written_ ? std::nullopt : Error(wrong_unit());
    const auto mib = divide_up(quantity.value.value(), api::bytes_per_mib);
    const auto units = divide_up(mib, profile_->unit_mib());
    if (profile_->units.reads_byte_suffixes || is_read_as_written_) {
      exact_mib_ = mib;
      draft_.effective[Value::memory] = units;
      return std::nullopt;
    }
    if (!is_patched_ || mib >= implausible_mib) return wrong_unit();
    draft_.write(Value::memory, units);
    warn(fmt::format("{} counts {}, so {} was changed to {}", name(Value::memory), unit(), excerpt(written), units));
    return std::nullopt;
  }

  [[nodiscard]] std::string wrong_unit() const {
    return fmt::format("{} is {}, but it counts {} for each GPU, as a bare number below {} MiB{}", name(Value::memory),
                       excerpt(text(Value::memory)), unit(), implausible_mib,
                       unit_advice(*pod_request_, Value::memory, text(Value::memory)));
  }

  Error apply_annotation() {
    const auto* annotation = draft_.pod->annotations.find(profile_->keys.percentage_annotation);
    if (annotation == nullptr || !draft_.checked || figure(Value::memory) > 0 || figure(Value::percentage) > 0)
      return std::nullopt;
    const auto percentage = parse_percentage(*annotation);
    if (!percentage) {
      return fmt::format(R"(annotation {} is "{}", but must be a whole number from 0 to 100, such as "50")",
                         profile_->keys.percentage_annotation, excerpt(*annotation));
    }
    // No scheduler reads the annotation, so it counts only if it can still be patched in.
    if (is_patched_ && *percentage > 0) draft_.write(Value::percentage, percentage);
    return std::nullopt;
  }

  void settle_memory_and_percentage() {
    if (profile_->mutation.rewrite_percentage && draft_.written[Value::percentage] == 0)
      draft_.write(Value::percentage, {});
    if (figure(Value::memory) == 0 || figure(Value::percentage) == 0 || !draft_.checked) return;
    warn(fmt::format("both {} and {} are set; {} wins", name(Value::memory), name(Value::percentage),
                     name(profile_->mutation.rewrite_percentage ? Value::percentage : Value::memory)));
  }

  void apply_defaults() {
    const auto& written = draft_.written;
    if (!written[Value::count] && profile_->defaults.count > 0) draft_.write(Value::count, profile_->defaults.count);
    const bool unsized = !written[Value::memory] && !written[Value::percentage] && profile_->defaults.memory_mib == 0;
    if (profile_->defaults.whole_card_takes_all_cores && !written[Value::cores] &&
        (unsized || written[Value::percentage] == 100)) {
      draft_.write(Value::cores, profile_->units.cores_per_device);
    }
  }

  /// After the rules, which may have divided totals among the cards.
  [[nodiscard]] Error check_ranges() const {
    if (figure(Value::count) > std::max(most_cards, as_sent_[Value::count].value_or(0))) {
      return fmt::format("it needs more than {} devices", most_cards);
    }
    if (is_read_as_written_) return std::nullopt;
    if (figure(Value::cores) > profile_->units.cores_per_device) {
      return above(name(Value::cores), text(Value::cores), profile_->units.cores_per_device) +
             ": it counts for each GPU";
    }
    return memory_mib() >= implausible_mib ? Error(wrong_unit()) : std::nullopt;
  }

  const PodRequest* pod_request_;
  const Profile* profile_;
  const Inventory* inventory_;
  bool is_read_as_written_;  // gpugate neither edits its figures nor knows their bounds
  bool is_patched_;          // its edits are still to come
  ParsedRequests* parsed_;
  Draft draft_;
  Figures as_sent_;
  std::optional<std::int64_t> exact_mib_;
};

}  // namespace

std::optional<std::int64_t> parse_percentage(std::string_view text) {
  text = trim(text);
  if (text.ends_with('%')) text = trim(text.substr(0, text.size() - 1));
  const auto number = parse_digits(text);
  return number && *number <= 100 ? number : std::nullopt;
}

ContainerRequest one_card_for(const api::Pod& pod, std::size_t container) {
  ContainerRequest request;
  request.container = container;
  request.container_name = pod.containers[container].name;
  request.role = pod.containers[container].role;
  return request;
}

void read_limits(const PodReading& reading, std::size_t container, PodRequest& pod_request, ParsedRequests& parsed) {
  LimitReader reader(reading, container, pod_request, parsed);
  if (const auto error = reader.read()) {
    parsed.error = in_container(reading.pod->containers[container], *error);
    return;
  }
  pod_request.containers.push_back(reader.request());
  reader.emit_edits();
}

void read_slices(const PodReading& reading, std::size_t container, PodRequest& pod_request, ParsedRequests& parsed) {
  const auto& pod = *reading.pod;
  const auto& prefix = pod_request.profile->keys.slice_prefix;
  for (const auto& [resource, text] : pod.containers[container].limits) {
    if (prefix.empty() || !resource.starts_with(prefix)) continue;
    const auto quantity = api::parse_quantity(text);
    const auto count = quantity ? quantity->value.value() : 0;
    const auto card = slice_card(resource, *pod_request.profile);
    auto error = check_whole_number(resource, text, quantity);
    if (!error && count == 0) continue;
    if (!error) error = check_count(resource, text, count, *pod_request.profile, *reading.context->inventory);
    if (error || !card) {
      parsed.error = in_container(pod.containers[container],
                                  error.value_or(excerpt(resource) + " names no slice size, such as 1g.10gb"));
      return;
    }
    auto request = one_card_for(pod, container);
    request.count = count;
    request.memory_mib = card->memory_mib;
    request.cores = card->cores;
    request.whole_device = true;
    request.slice = resource;
    pod_request.containers.push_back(std::move(request));
  }
}

}  // namespace gpugate::devices

#pragma once

#include "devices/forecast/placement.hpp"
#include "quota/native.hpp"
#include "quota/queue.hpp"
#include "webhook/admission/decision.hpp"

// Verdicts in words.
namespace gpugate::admission {

/// A list short enough for one line.
std::string listed(std::vector<std::string> items, std::string_view separator = ", ");

/// "800 MiB", "60 cores" or "2 GPUs".
std::string amount_text(quota::Dimension dimension, Amount amount);

/// "2 GPUs x 400 MiB", or a sum of such terms. Empty if it would only repeat the total.
std::string arithmetic(std::span<const PricedRequest> priced, quota::Dimension dimension);
/// "800 MiB (2 GPUs x 400 MiB)".
std::string amount_with_arithmetic(quota::Dimension dimension, Amount amount, std::span<const PricedRequest> priced);

/// "2 GPUs, 800 MiB, 60 cores".
std::string charge_text(std::span<const PricedRequest> priced);

std::string never_fits_message(const PricedRequest& priced);
std::string no_cards_message(const devices::PodRequest& pod_request, const devices::Inventory& inventory);
std::string unsized_message(const devices::Price& price);
std::string unknown_size_message(const PricedRequest& priced, const devices::Inventory& inventory,
                                 std::string_view needed_for);
std::string unknown_mode_message(std::string_view name_space, std::string_view label, Mode mode);
std::string native_quota_message(const quota::NativeExcess& excess);
std::string queue_message(const quota::QueueExcess& excess, const PricedRequest& priced);
std::string held_back_message();
std::string unavailable_message(std::string_view cause);

std::string allocation_text(const devices::Allocation& allocation);
/// The cards' ids, each once.
std::vector<std::string> card_ids(const devices::Allocation& allocation);
std::string shortage_message(const devices::Shortage& shortage);

}  // namespace gpugate::admission

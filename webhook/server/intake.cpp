#include "webhook/server/intake.hpp"

#include <fmt/format.h>

namespace gpugate::server {

namespace http = boost::beast::http;

Intake::Intake(const Limits& limits, std::atomic<std::size_t>& buffered) : limits_(&limits), body_bytes_(buffered) {
  start();
}

void Intake::start() {
  parser_ = std::make_unique<Parser>();
  parser_->body_limit(limits_->body_bytes);
  in_place_.reset();
  body_bytes_.give_back();
}

boost::asio::mutable_buffer Intake::room() {
  return buffer_.prepare(std::min(read_size, buffer_.max_size() - buffer_.size()));
}

std::optional<Flaw> Intake::parse() {
  while (has_input() && !in_place_ && !is_done()) {
    boost::system::error_code error;
    buffer_.consume(parser_->put(buffer_.data(), error));
    if (error == http::error::need_more && buffer_.size() < buffer_.max_size()) break;
    if (error) return flaw_of(error);
    const auto size = parser_->content_length().value_or(parser_->get().body().capacity());
    if (size > limits_->small_body_bytes && !body_bytes_.grow_to(size, limits_->buffered_bytes)) {
      return Flaw{Rejection::overloaded, 503, "too many large requests at once; please retry"};
    }
    if (parser_->content_length() && size <= buffer_.max_size()) in_place_ = size;
  }
  return std::nullopt;
}

Flaw Intake::flaw_of(const boost::system::error_code& error) const {
  if (error == http::error::header_limit) return {Rejection::too_large, 431, "the header is larger than 8 KiB"};
  if (error == http::error::body_limit) {
    return {Rejection::too_large, 413, fmt::format("the body is larger than {} MiB", limits_->body_bytes >> 20U)};
  }
  const auto cause = error == http::error::need_more ? "a chunk's header or trailer is too long" : error.message();
  return {Rejection::malformed, 400, "bad HTTP request: " + cause};
}

bool Intake::expects_continue() const {
  return parser_->is_header_done() && boost::beast::iequals(parser_->get()[http::field::expect], "100-continue");
}

HttpRequest Intake::request() const {
  const auto& message = parser_->get();
  const std::string_view target = message.target();
  const auto mark = std::min(target.find('?'), target.size());
  const std::string_view unparsed(static_cast<const char*>(buffer_.data().data()), buffer_.size());
  return {message.method_string(), target.substr(0, mark), target.substr(std::min(mark + 1, target.size())),
          message[http::field::content_type], in_place_ ? unparsed.substr(0, *in_place_) : message.body()};
}

Manner Intake::finish() {
  const Manner manner{is_done() && parser_->keep_alive(), parser_->get().method() == http::verb::head};
  buffer_.consume(in_place_.value_or(0));
  start();
  return manner;
}

}  // namespace gpugate::server

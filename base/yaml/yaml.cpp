#include "base/yaml/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/emitter.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <boost/nowide/utf/utf.hpp>
#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "base/text.hpp"

namespace gpugate {
namespace {

std::optional<std::int64_t> plain_integer(std::string_view digits) {
  const bool negative = digits.starts_with('-');
  if (negative) digits.remove_prefix(1);
  // A leading 0 is octal, as in a volume's defaultMode.
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0x") || digits.starts_with("0o")) {
    base = digits[1] == 'x' ? 16 : 8;
    digits.remove_prefix(2);
  }
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc{} || end != digits.end() || value < 0) return std::nullopt;
  return negative ? -value : value;
}

json::value plain_scalar(const std::string& text) {
  if (text == "true" || text == "True" || text == "TRUE") return true;
  if (text == "false" || text == "False" || text == "FALSE") return false;
  if (text.find_first_of("+-.0123456789") != 0) return json::string(text);
  std::string packed = text.substr(text.starts_with('+') ? 1 : 0);
  std::erase(packed, '_');
  const std::string_view digits = packed;
  if (const auto integer = plain_integer(digits)) return *integer;
  double number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error == std::errc{} && end == digits.end() && std::isfinite(number)) return number;
  return json::string(text);
}

bool is_utf8(const std::string& text) {
  namespace utf = boost::nowide::utf;
  for (auto at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

/// Points at a character that the reader cannot see, which the parser may notice only on the next line.
SyntaxError explained(const std::string& text, const YAML::Exception& error) {
  const auto lines = split(text, '\n');
  const auto cause = printable(error.msg);
  for (const int number : {error.mark.line + 1, error.mark.line}) {
    const auto line = number > 0 && number <= std::ssize(lines) ? lines[static_cast<std::size_t>(number - 1)] : "";
    if (line.find('\t') != std::string_view::npos) return {number, cause + "; the line has a tab"};
    if (line.find("\xc2\xa0") != std::string_view::npos) return {number, cause + "; the line has a no-break space"};
  }
  return {error.mark.line + 1, cause};
}

/// Turns the parser's events into JSON. Given a path, it also notes the line where that is written.
class Builder final : public YAML::EventHandler {
 public:
  std::vector<json::value> read(const std::string& text) {
    std::istringstream stream(text);
    try {
      YAML::Parser parser(stream);
      while (parser.HandleNextDocument(*this)) {
      }
    } catch (const YAML::DeepRecursion& error) {
      fail(error.mark, too_deep());
    } catch (const YAML::Exception& error) {
      throw explained(text, error);
    }
    return std::move(documents_);
  }

  void look_for(std::size_t document, std::vector<std::string> path) { wanted_ = {document, std::move(path)}; }
  [[nodiscard]] int line_found() const { return line_found_; }

  void OnDocumentStart(const YAML::Mark& mark) override {
    // On some stray characters, the parser would yield empty documents for ever.
    if (std::exchange(last_start_, mark.pos) == mark.pos) fail(mark, "unexpected character");
    anchors_.clear();
  }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({nullptr, 1, 0}, anchor, mark); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    if (!is_utf8(text)) fail(mark, "the text is not UTF-8; save the file as UTF-8 or UTF-16");
    const bool typed = !wants_key() && tag != "!" && !tag.ends_with(":str");
    add({typed ? plain_scalar(text) : json::string(text), 1 + (text.size() / 16), 0}, anchor, mark);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto* built = lookup(anchors_, anchor);
    if (built == nullptr) fail(mark, "an alias refers to a value that contains it");
    charge(built->size, mark);
    if (open_.size() + built->depth > deepest_nesting) fail(mark, too_deep());
    add(*built, YAML::NullAnchor, mark);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(json::array(), anchor, mark);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(json::object(), anchor, mark);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Built {
    json::value value;
    std::size_t size;
    std::size_t depth;
  };
  struct Open {
    Built built;
    YAML::anchor_t anchor;
    YAML::Mark mark;
    std::optional<std::string> key;
    std::vector<json::value> merges;
  };

  [[noreturn]] static void fail(const YAML::Mark& mark, const std::string& cause) {
    throw SyntaxError(mark.line + 1, cause);
  }
  static std::string too_deep() { return fmt::format("nested deeper than {} levels", deepest_nesting); }

  [[nodiscard]] bool wants_key() const {
    return !open_.empty() && open_.back().built.value.is_object() && !open_.back().key;
  }

  void charge(std::size_t values, const YAML::Mark& mark) {
    aliased_ += values;
    if (aliased_ > most_aliased_values)
      fail(mark, fmt::format("aliases expand to more than {} values", most_aliased_values));
  }

  void open(json::value container, YAML::anchor_t anchor, const YAML::Mark& mark) {
    if (wants_key()) fail(mark, "a key must be plain text; is this a template that was not rendered?");
    if (open_.size() == deepest_nesting) fail(mark, too_deep());
    note_line(mark);
    open_.push_back({{std::move(container), 1, 1}, anchor, mark, {}, {}});
  }

  void close() {
    auto done = std::move(open_.back());
    open_.pop_back();
    for (const auto& merged : done.merges) {
      for (const auto& member : merged.get_object())
        done.built.value.get_object().emplace(member.key(), member.value());
    }
    add(std::move(done.built), done.anchor, done.mark);
  }

  void add(Built built, YAML::anchor_t anchor, const YAML::Mark& mark) {
    if (anchor != YAML::NullAnchor) {
      charge(built.size, mark);
      anchors_.insert_or_assign(anchor, built);
    }
    if (wants_key()) {
      take_key(built.value, mark);
      return;
    }
    note_line(mark);
    if (open_.empty()) {
      documents_.push_back(std::move(built.value));
      return;
    }
    auto& parent = open_.back();
    parent.built.size += built.size;
    parent.built.depth = std::max(parent.built.depth, built.depth + 1);
    const auto key = std::exchange(parent.key, std::nullopt);
    if (!key) {
      parent.built.value.get_array().push_back(std::move(built.value));
    } else if (*key != "<<") {
      parent.built.value.get_object()[*key] = std::move(built.value);
    } else if (const auto* several = built.value.if_array()) {
      parent.merges.insert(parent.merges.end(), several->begin(), several->end());
    } else {
      parent.merges.push_back(std::move(built.value));
    }
    if (key == "<<" &&
        !std::ranges::all_of(parent.merges, [](const json::value& merged) { return merged.is_object(); })) {
      fail(mark, "<< takes a mapping, or a list of mappings");
    }
  }

  void take_key(const json::value& value, const YAML::Mark& mark) {
    if (value.is_structured()) fail(mark, "a key must be plain text");
    auto key = Field(value).scalar();
    if (open_.back().built.value.get_object().contains(key)) {
      fail(mark, fmt::format("the key \"{}\" is given twice", excerpt(key)));
    }
    open_.back().key = std::move(key);
    note_line(mark);
  }

  void note_line(const YAML::Mark& mark) {
    if (!wanted_ || wanted_->first != documents_.size()) return;
    const auto& path = wanted_->second;
    if (open_.size() > path.size() || (line_found_ > 0 && open_.size() <= depth_found_)) return;
    for (std::size_t i = 0; i < open_.size(); ++i) {
      const auto* list = open_[i].built.value.if_array();
      if (path[i] != (list != nullptr ? std::to_string(list->size()) : open_[i].key.value_or(""))) return;
    }
    depth_found_ = open_.size();
    line_found_ = mark.line + 1;
  }

  std::vector<json::value> documents_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Built> anchors_;
  std::size_t aliased_ = 0;
  int last_start_ = -1;
  std::optional<std::pair<std::size_t, std::vector<std::string>>> wanted_;
  std::size_t depth_found_ = 0;
  int line_found_ = 0;
};

/// Quoted unless every YAML reader is sure to take it as text.
void emit_text(YAML::Emitter& out, const std::string& text) {
  constexpr std::array words{"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
  const auto is_word = [&](std::string_view word) {
    return text.size() == word.size() && contains_ignoring_case(text, word);
  };
  const bool starts_with_letter = !text.empty() && std::isalpha(static_cast<unsigned char>(text.front())) != 0;
  if (!starts_with_letter || std::ranges::any_of(words, is_word) || printable(text) != text) out << YAML::DoubleQuoted;
  out << text;
}

void emit(YAML::Emitter& out, const json::value& value) {
  if (const auto* object = value.if_object()) {
    out << (object->empty() ? YAML::Flow : YAML::Block) << YAML::BeginMap;
    for (const auto& member : *object) {
      emit_text(out, member.key());
      emit(out, member.value());
    }
    out << YAML::EndMap;
  } else if (const auto* list = value.if_array()) {
    out << (list->empty() ? YAML::Flow : YAML::Block) << YAML::BeginSeq;
    for (const auto& item : *list) emit(out, item);
    out << YAML::EndSeq;
  } else if (value.is_string()) {
    emit_text(out, Field(value).string());
  } else if (value.is_null()) {
    out << YAML::Null;
  } else {
    out << Field(value).scalar();
  }
}

}  // namespace

std::vector<json::value> parse_yaml(const std::string& text) { return Builder().read(text); }

int find_line(const std::string& text, std::size_t document, const std::vector<std::string>& path) {
  Builder builder;
  builder.look_for(document, path);
  try {
    builder.read(text);
  } catch (const SyntaxError& error) {
    // JSON that is not also YAML. What was found before this point still holds.
    if (builder.line_found() == 0) return error.line();
  }
  return std::max(builder.line_found(), 1);
}

std::string to_yaml(const json::value& value) {
  YAML::Emitter out;
  emit(out, value);
  return std::string(out.c_str()) + "\n";
}

}  // namespace gpugate

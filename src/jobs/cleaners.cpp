#include "jobs/cleaners.h"

#include "jobs/dictionaries.h"
#include "jobs/oracle.h"
#include "wind/cleaner.h"

namespace leeward::jobs {

Cleaners::Cleaners(CleaningOptions options) : options_(std::move(options)) {
    MethodOptions method = options_.method;
    if (!options_.dictionary.empty()) {
        method.dictionary = load_dictionary(options_.dictionary);
    }
    if (!options_.oracle.empty()) {
        method.speech.emplace();
    }
    method_ = make_method(method);
}

std::vector<std::filesystem::path> Cleaners::files_read(const CleaningOptions& options) {
    return {options.dictionary, options.oracle};
}

std::unique_ptr<AudioProcessor> Cleaners::make(const StreamFormat& format,
                                               const std::filesystem::path& name,
                                               AudioProcessor::Sink sink) const {
    const std::shared_ptr<const Method> method =
        options_.oracle.empty() ? method_
                                : make_method({.name = options_.method.name,
                                               .speech = read_oracle(options_.oracle, name)});
    return make_cleaner(method, format, options_.depth(), std::move(sink));
}

}  // namespace leeward::jobs

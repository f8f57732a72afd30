#include "jobs/cleaners.h"

#include "asr/filterbank.h"
#include "jobs/dictionaries.h"

namespace leeward::jobs {

Cleaners::Cleaners(CleaningOptions options) : options_(std::move(options)) {
    MethodOptions method = options_.method;
    if (!options_.dictionary.empty()) {
        method.dictionary = load_dictionary(options_.dictionary);
    }
    if (!options_.oracle.empty()) {
        method.speech.emplace();
    }
    const float usual_limit_db = options_.for_asr ? kAsrLimitDb : kControls[kLimit].usual;
    cleaning_ = {
        .method = make_method(method),
        .settings = {.strength = options_.strength,
                     .limit_db = options_.limit_db.value_or(usual_limit_db),
                     .sensitivity = options_.sensitivity},
        .marks = {options_.only.are_given() ? std::optional(options_.only.read()) : std::nullopt,
                  options_.keep.read()},
        .channels = options_.channels};
    const bool asks_for_judging = options_.sensitivity != kControls[kSensitivity].usual ||
                                  options_.channels == Channels::kTogether;
    if (asks_for_judging && !cleaning_.method->judges()) {
        throw std::invalid_argument(
            "only the net method has a sensitivity, or takes channels together");
    }
}

std::vector<Path> Cleaners::files_read(const CleaningOptions& options) {
    std::vector<Path> files{options.dictionary, options.oracle};
    for (const Times* times : {&options.only, &options.keep}) {
        files.insert(files.end(), times->files().begin(), times->files().end());
    }
    return files;
}

std::unique_ptr<AudioProcessor> Cleaners::make(const StreamFormat& format, const Path& name,
                                               AudioProcessor::Sink sink) const {
    Cleaning cleaning = cleaning_;
    if (!options_.oracle.empty()) {
        cleaning.method = make_method(
            {.name = options_.method.name, .speech = read_oracle(options_.oracle, name)});
    }
    return make_cleaner(std::move(cleaning), format, std::move(sink));
}

Matrix remove_wind(std::span<const float> samples) {
    return leeward::clean({make_method({}), {.sensitivity = 1}}, as_row(samples), asr::kSampleRate);
}

}  // namespace leeward::jobs

#include "adapters/python/calls.h"
#include "asr/filterbank.h"
#include "dsp/downmix.h"
#include "jobs/align_output.h"
#include "transcript/formats.h"
#include "transcript/text.h"

namespace leeward::python {
namespace {

using io::Observer;

/// (text, start, end, confidence)
using PlainWord = std::tuple<std::string, double, double, std::optional<double>>;
using PlainTranscript = std::map<std::string, std::vector<PlainWord>>;
/// A path; or for each ID, its running text or its words.
using AnyText =
    std::variant<std::map<std::string, std::variant<std::string, std::vector<PlainWord>>>,
                 std::string>;

/// Of the utterances that have words.
PlainTranscript plain(const Transcript& transcript) {
    PlainTranscript all;
    for (const auto& [id, words] : transcript) {
        for (const Word& word : with_times(words)) {
            all[id].emplace_back(word.text, word.time->start, word.time->end, word.confidence);
        }
    }
    return all;
}

Words to_words(std::string sentence) {
    std::ranges::replace_if(
        sentence, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    return parse_transcript(text::decode(sentence + " (id)"), TranscriptFormat::kTrn).at("id");
}

Words to_words(const std::vector<PlainWord>& given) {
    Words words;
    for (const auto& [spelling, start, end, confidence] : given) {
        if (!(std::isfinite(start) && std::isfinite(end) && start <= end)) {
            throw std::invalid_argument("the word " + spelling + " does not start and then end");
        }
        words.push_back({text::decode(spelling), Interval{start, end}, confidence});
    }
    std::ranges::stable_sort(words, {}, [](const Word& word) { return word.time->start; });
    return words;
}

jobs::Text to_text(const AnyText& any, const std::string& name) {
    if (const auto* path = std::get_if<std::string>(&any)) {
        return {*path};
    }
    Transcript transcript;
    for (const auto& [id, words] : std::get<0>(any)) {
        transcript[text::decode(id)] =
            std::visit([](const auto& some) { return to_words(some); }, words);
    }
    return {name, std::move(transcript)};
}

PlainTranscript heard(int threads,
                      const std::function<jobs::Transcription(const Observer&)>& hear) {
    jobs::Transcription result;
    run(threads, [&](const Observer& observer) {
        result = hear(observer);
        return result.tally.failed;
    });
    return plain(result.transcript);
}

/// An array stands for the input, which is then its ID.
corpus::Corpus recordings_of(const std::string& input, const HeldSamples& held, io::Part part) {
    return held.samples ? corpus::Corpus{{{.path = input,
                                           .segments = {{.id = input}},
                                           .samples = held.samples}}}
                        : jobs::read_recordings(input, part);
}

class Transcriber {
public:
    /// The model must outlive it.
    Transcriber(const asr::Model& model, const py::dict& options) : call_(options) {
        run(call_.threads, [&](const Observer& observer) {
            recogniser_ = jobs::make_recogniser(call_.job, model, observer);
            return 0;
        });
    }

    PlainTranscript transcribe(const std::string& input, const MaybeArray& array, std::size_t part,
                               std::size_t parts) const {
        const HeldSamples held(array);
        return heard(call_.threads, [&](const Observer& observer) {
            return jobs::transcribe(*recogniser_, recordings_of(input, held, {part, parts}),
                                    observer);
        });
    }

private:
    Call<jobs::RecognizeJob> call_;
    std::unique_ptr<asr::Recogniser> recogniser_;
};

void train(const py::dict& options) {
    const Call<jobs::TrainJob> call(options);
    run(call.threads,
        [&](const Observer& observer) { return jobs::train(call.job, observer).failed; });
}

PlainTranscript align_text(const asr::Model& model, const py::dict& options,
                           const MaybeArray& array, std::optional<std::string> script) {
    Call<jobs::AlignJob> call(options);
    jobs::AlignJob& job = call.job;
    job.script = std::move(script);
    const HeldSamples held(array);
    return heard(call.threads, [&](const Observer& observer) {
        corpus::Corpus corpus = recordings_of(job.input.string(), held, {});
        std::optional<jobs::AlignOutput> output;
        if (!io::is_standard_stream(job.output)) {
            output.emplace(job, corpus);
        }
        const auto [scripts, tally] = jobs::aligned(job, model, std::move(corpus), observer);
        if (output) {
            output->write(scripts);
        }
        return jobs::Transcription{jobs::transcript_of(scripts, job.phones), tally};
    });
}

PlainTranscript vote(const std::vector<AnyText>& hypotheses, const py::dict& options) {
    Call<jobs::RoverJob> call(options);
    for (const AnyText& hypothesis : hypotheses) {
        call.job.hypotheses.push_back(
            to_text(hypothesis, "hypothesis " + std::to_string(call.job.hypotheses.size())));
    }
    return heard(call.threads, [&](const Observer& observer) {
        return jobs::Transcription{jobs::voted(call.job, observer)};
    });
}

py::object count_errors(const AnyText& reference, const AnyText& hypothesis,
                        const py::dict& options) {
    Call<jobs::ScoreJob> call(options);
    call.job.reference = to_text(reference, "the reference");
    call.job.hypothesis = to_text(hypothesis, "the hypothesis");
    ScoreReport report;
    run(call.threads, [&](const Observer& observer) {
        report = jobs::score(call.job, observer);
        return 0;
    });
    return to_python(jobs::figures_of(report));
}

/// Of the mean of the channels, at the recogniser's rate.
Matrix mel_powers_of(ConstMatrixView interleaved, int sample_rate) {
    StreamFormat{sample_rate, interleaved.columns}.validate();
    Matrix mono(1, interleaved.rows);
    std::ranges::transform(
        Downmix().of(transpose(interleaved).view()), mono[0].begin(),
        [&](float sum) { return sum / static_cast<float>(interleaved.columns); });
    return asr::mel_powers(
        media::Resampler(1, sample_rate, asr::kSampleRate).convert(mono.view())[0]);
}

/// At the audio's own rate.
asr::Mask mask_of(const py::buffer& noise, int sample_rate, float snr_db) {
    const py::buffer_info buffer = noise.request();
    const ConstMatrixView samples = view_of(buffer);
    const double power = asr::mean_power(mel_powers_of(samples, sample_rate).view());
    if (!(power > 0)) {
        throw std::invalid_argument("the noise is silent or too short");
    }
    return {std::make_shared<std::vector<float>>(samples.data, samples.data + samples.rows), power,
            snr_db};
}

void apply_mask(const asr::Mask& mask, const py::buffer& samples, int sample_rate,
                std::uint64_t seed, const py::buffer& result) {
    const py::buffer_info in = samples.request();
    const py::buffer_info out = result.request(true);
    const ConstMatrixView audio = view_of(in);
    const MatrixView masked = view_of(out);
    const py::gil_scoped_release release;
    Matrix channels = transpose(audio);
    asr::add_mask(mask, mel_powers_of(audio, sample_rate).view(), seed, channels.view());
    transpose(channels.view(), masked);
}

}  // namespace

void add_speech(py::module_& module) {
    module.attr("largest_model") = asr::kLargestModelBytes;
    py::class_<asr::Model>(module, "Model").def(py::init([](std::string_view bytes) {
        const py::gil_scoped_release release;
        return asr::parse_model(bytes);
    }));
    py::class_<Transcriber>(module, "Transcriber")
        .def(py::init<const asr::Model&, const py::dict&>(), py::keep_alive<1, 2>())
        .def("transcribe", &Transcriber::transcribe);
    py::class_<asr::Mask>(module, "Mask").def(py::init(&mask_of)).def("add", apply_mask);
    module.def("english", [] { return py::bytes(jobs::built_in_english()); });
    module.def("train", train);
    module.def("align", align_text);
    module.def("rover", vote);
    module.def("score", count_errors);
}

}  // namespace leeward::python

// leeward._core. Options come as the command's own arguments, so that they are defined once.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <future>
#include <mutex>

#include "asr/filterbank.h"
#include "cli/commands.h"
#include "dsp/full_scale.h"
#include "media/resampler.h"
#include "transcript/formats.h"
#include "wind/cleaner.h"
#include "wind/live_stream.h"

namespace leeward {
namespace {

namespace py = pybind11;
using Arguments = std::vector<std::string>;

py::object decoded(const std::string& text) {
    return py::reinterpret_steal<py::object>(
        PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

cli::Call parse(const Arguments& arguments) {
    std::vector<const char*> pointers{"leeward"};
    std::ranges::transform(arguments, std::back_inserter(pointers), &std::string::c_str);
    cli::Call call = cli::parse_arguments(static_cast<int>(pointers.size()), pointers.data());
    if (const auto* exit = std::get_if<cli::Exit>(&call.command)) {
        throw std::invalid_argument(exit->text.substr(0, exit->text.find('\n')));
    }
    return call;
}

/// Runs `work` on another thread, while this one lets go of the GIL and looks out for Ctrl-C.
/// Returns its messages.
py::list interruptibly(const std::function<void(const io::Observer&)>& work) {
    std::atomic<bool> stop = false;
    std::vector<std::string> messages;
    std::mutex mutex;
    const io::Observer observer{[&](double /*fraction*/) {
                                    if (stop) {
                                        throw io::Interrupted();
                                    }
                                },
                                [&](const std::string& message) {
                                    const std::scoped_lock lock(mutex);
                                    messages.push_back(message);
                                }};
    std::future<void> done = std::async(std::launch::async, [&] { work(observer); });
    const auto finished = [&] {
        const py::gil_scoped_release release;
        return done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
    };
    while (!finished()) {
        stop = stop || PyErr_CheckSignals() != 0;
    }
    if (stop) {
        throw py::error_already_set();
    }
    done.get();
    py::list list;
    std::ranges::for_each(messages,
                          [&](const std::string& message) { list.append(decoded(message)); });
    return list;
}

/// (frames, channels) of floats, which must be contiguous.
MatrixView view_of(const py::buffer_info& buffer) {
    if (buffer.ndim != 2 || buffer.format != "f" ||
        PyBuffer_IsContiguous(buffer.view(), 'C') == 0) {
        throw std::invalid_argument("expected contiguous float32 (frames, channels)");
    }
    const auto channels = static_cast<std::size_t>(buffer.shape[1]);
    return {static_cast<float*>(buffer.ptr), static_cast<std::size_t>(buffer.shape[0]), channels,
            channels};
}

py::tuple run(const Arguments& arguments) {
    const cli::Call call = parse(arguments);
    cli::Outcome outcome;
    const py::list messages = interruptibly(
        [&](const io::Observer& observer) { outcome = cli::execute(call, observer); });
    return py::make_tuple(decoded(outcome.output), outcome.tally.failed, messages);
}

class ArrayCleaner {
public:
    explicit ArrayCleaner(const Arguments& arguments) : call_(parse(arguments)) {
        const py::gil_scoped_release release;
        method_ = jobs::Cleaners(job().cleaning).method();
    }

    /// In place. With `bits`, the result is fit for integers of that size.
    void clean(const py::buffer& samples, int sample_rate, int bits) const {
        const py::buffer_info buffer = samples.request(true);
        const MatrixView audio = view_of(buffer);
        interruptibly([&](const io::Observer& observer) {
            const std::span<float> all(audio.data, audio.rows * audio.columns);
            const std::vector<float> input(all.begin(), bits > 0 ? all.end() : all.begin());
            cli::with_threads(call_.threads, [&] {
                clean_interleaved(method_, audio, sample_rate, job().cleaning.depth(),
                                  [&] { observer.progress(0); });
            });
            if (bits > 0) {
                fit_to_integers(input, all, bits);
            }
        });
    }

private:
    const jobs::CleanJob& job() const { return std::get<cli::Clean>(call_.command).job; }

    cli::Call call_;
    std::shared_ptr<const Method> method_;
};

class LockedStream : public LiveStream {
public:
    using LiveStream::LiveStream;

    void process_in_place(const py::buffer& samples) {
        const py::buffer_info buffer = samples.request(true);
        const MatrixView audio = view_of(buffer);
        if (audio.columns != channels()) {
            throw std::invalid_argument("the number of channels changed");
        }
        const py::gil_scoped_release release;
        const std::scoped_lock lock(mutex_);
        process_interleaved(audio.data, audio.data, audio.rows);
    }

private:
    std::mutex mutex_;
};

class Transcriber {
public:
    Transcriber(std::string_view model, const Arguments& arguments) : call_(parse(arguments)) {
        const py::gil_scoped_release release;
        model_ = asr::parse_model(model);
        recogniser_ = jobs::make_recogniser(std::get<jobs::RecognizeJob>(call_.command), model_);
    }

    /// As `run`, with a CTM for its output.
    py::tuple transcribe(const std::string& input, std::size_t part, std::size_t parts) const {
        jobs::Transcription result;
        const py::list messages = interruptibly([&](const io::Observer& observer) {
            cli::with_threads(call_.threads, [&] {
                result = jobs::transcribe(*recogniser_, jobs::read_recordings(input, {part, parts}),
                                          observer);
            });
        });
        return py::make_tuple(decoded(print_transcript(result.transcript, TranscriptFormat::kCtm)),
                              result.tally.failed, messages);
    }

private:
    cli::Call call_;
    asr::Model model_;
    std::unique_ptr<asr::Recogniser> recogniser_;
};

/// Of one channel: the speech's power, and the mean power, as masks are set by.
std::pair<double, double> powers(const py::buffer& samples, int sample_rate) {
    const py::buffer_info buffer = samples.request();
    const MatrixView audio = view_of(buffer);
    const py::gil_scoped_release release;
    StreamFormat{sample_rate, audio.columns}.validate();
    const Matrix mel = asr::mel_powers(media::Resampler(1, sample_rate, asr::kSampleRate)
                                           .convert(as_row({audio.data, audio.rows}))[0]);
    return {asr::speech_power(mel.view()), asr::mean_power(mel.view())};
}

}  // namespace
}  // namespace leeward

PYBIND11_MODULE(_core, module) {
    using namespace leeward;
    module.attr("version") = LEEWARD_VERSION;
    py::list controls;
    for (const Control& control : kControls) {
        controls.append(py::make_tuple(control.symbol, control.most));
    }
    module.attr("controls") = controls;
    module.def("run", run);
    module.def("powers", powers);
    module.def("check_model", [](std::string_view bytes) { asr::parse_model(bytes); });
    module.def("check_dictionary", [](std::string_view bytes) { nnsc::parse_dictionary(bytes); });
    module.attr("largest_model") = asr::kLargestModelBytes;
    module.attr("largest_dictionary") = nnsc::kLargestDictionaryBytes;
    py::class_<ArrayCleaner>(module, "Cleaner")
        .def(py::init<const Arguments&>())
        .def("clean", &ArrayCleaner::clean);
    py::class_<LockedStream>(module, "Stream")
        .def(py::init<int, std::size_t>())
        .def("latency", [](const LockedStream& stream) { return stream.latency(); })
        .def("set",
             [](LockedStream& stream, std::size_t control, float value) {
                 stream.set(static_cast<ControlNumber>(control % kControls.size()), value);
             })
        .def("process", &LockedStream::process_in_place);
    py::class_<Transcriber>(module, "Transcriber")
        .def(py::init<std::string_view, const Arguments&>())
        .def("transcribe", &Transcriber::transcribe);
}

#include <fmt/format.h>

#include <mutex>

#include "adapters/python/calls.h"
#include "dsp/full_scale.h"
#include "wind/live_stream.h"

namespace leeward::python {
namespace {

using io::Observer;

Call<jobs::CleanJob> clean_call(const py::dict& options, const nnsc::Dictionary* dictionary) {
    Call<jobs::CleanJob> call(options);
    if (dictionary != nullptr) {
        call.job.cleaning.method.dictionary = *dictionary;
    }
    return call;
}

class ArrayCleaner {
public:
    ArrayCleaner(const py::dict& options, const nnsc::Dictionary* dictionary) {
        const Call<jobs::CleanJob> call = clean_call(options, dictionary);
        threads_ = call.threads;
        const py::gil_scoped_release release;
        cleaning_ = jobs::Cleaners(call.job.cleaning).cleaning();
    }

    /// With `bits`, the result is fit for integers of that size.
    void clean(const py::buffer& samples, int sample_rate, int bits,
               const py::buffer& result) const {
        const py::buffer_info in = samples.request();
        const py::buffer_info out = result.request(true);
        const ConstMatrixView audio = view_of(in);
        const MatrixView cleaned = view_of(out);
        run(threads_, [&](const Observer& observer) {
            clean_interleaved(cleaning_, audio, sample_rate, cleaned,
                              [&] { observer.progress(0); });
            if (const std::size_t count = audio.rows * audio.columns; bits > 0) {
                fit_to_integers({audio.data, count}, {cleaned.data, count}, bits);
            }
            return 0;
        });
    }

private:
    Cleaning cleaning_;
    int threads_ = 0;
};

class LockedStream : public LiveStream {
public:
    using LiveStream::LiveStream;

    void process_into(const py::buffer& samples, const py::buffer& result) {
        const py::buffer_info in = samples.request();
        const py::buffer_info out = result.request(true);
        const ConstMatrixView audio = view_of(in);
        if (audio.columns != channels()) {
            throw std::invalid_argument("the number of channels changed");
        }
        float* cleaned = view_of(out).data;
        const py::gil_scoped_release release;
        const std::scoped_lock lock(mutex_);
        process_interleaved(audio.data, cleaned, audio.rows);
    }

    void start_again() {
        const py::gil_scoped_release release;
        const std::scoped_lock lock(mutex_);
        reset();
    }

    void set_by_symbol(const std::string& symbol, float value) {
        const auto* control = std::ranges::find(kControls, symbol, &Control::symbol);
        if (control == kControls.end()) {
            throw std::invalid_argument("there is no control called " + symbol);
        }
        if (!(value >= 0 && value <= control->most)) {
            throw std::invalid_argument(fmt::format("{} is from 0 to {:g}", symbol, control->most));
        }
        set(static_cast<ControlNumber>(control - kControls.begin()), value);
    }

private:
    std::mutex mutex_;
};

py::object clean_files(const py::dict& options, const nnsc::Dictionary* dictionary) {
    const Call<jobs::CleanJob> call = clean_call(options, dictionary);
    jobs::CleanReport report;
    run(call.threads, [&](const Observer& observer) {
        report = jobs::clean(call.job, observer);
        return report.tally.failed;
    });
    return to_python(jobs::figures_of(report));
}

py::bytes learn(const py::dict& options, const MaybeArray& array) {
    const Call<jobs::LearnJob> call(options);
    const HeldSamples held(array);
    std::string dictionary;
    run(call.threads, [&](const Observer& observer) {
        dictionary = nnsc::serialise(
            jobs::learned(call.job, held.or_those_in(call.job.recordings), observer));
        return 0;
    });
    return dictionary;
}

py::object detect(const py::dict& options, const MaybeArray& array) {
    const Call<jobs::DetectJob> call(options);
    const HeldSamples held(array);
    jobs::DetectionReport report;
    run(call.threads, [&](const Observer& observer) {
        report = jobs::detect(call.job, held.or_those_in(call.job.inputs), observer);
        return report.failed;
    });
    return to_python(jobs::figures_of(report));
}

void mix_files(const py::dict& options) {
    const Call<jobs::MixJob> call(options);
    run(call.threads, [&](const Observer& observer) {
        return jobs::mix(call.job.paths, call.job.options, observer).failed;
    });
}

void mix_array(const py::dict& options, const MaybeArray& array, bool clips,
               const py::buffer& result) {
    const Call<jobs::MixJob> call(options);
    const HeldSamples held(array);
    const py::buffer_info out = result.request(true);
    const MatrixView mixed = view_of(out);
    run(call.threads, [&](const Observer& observer) {
        jobs::mix({call.job.paths.inputs.at(0), held.samples}, call.job.options, clips, mixed,
                  observer);
        return 0;
    });
}

py::object compare(const py::dict& options) {
    const Call<jobs::CompareJob> call(options);
    jobs::ComparisonReport report;
    run(call.threads, [&](const Observer& observer) {
        report = jobs::compare(call.job.clean, call.job.processed, observer);
        return report.failed;
    });
    return to_python(jobs::figures_of(report));
}

}  // namespace

void add_wind(py::module_& module) {
    module.attr("largest_dictionary") = nnsc::kLargestDictionaryBytes;
    py::class_<nnsc::Dictionary>(module, "Dictionary").def(py::init([](std::string_view bytes) {
        return nnsc::parse_dictionary(bytes);
    }));
    py::class_<ArrayCleaner>(module, "Cleaner")
        .def(py::init<const py::dict&, const nnsc::Dictionary*>())
        .def("clean", &ArrayCleaner::clean);
    py::class_<LockedStream>(module, "Stream")
        .def(py::init<int, std::size_t>())
        .def("latency", [](const LockedStream& stream) { return stream.latency(); })
        .def("hears_wind", [](const LockedStream& stream) { return stream.hears_wind(); })
        .def("set", &LockedStream::set_by_symbol)
        .def("reset", &LockedStream::start_again)
        .def("process", &LockedStream::process_into);
    module.def("clean_files", clean_files);
    module.def("learn", learn);
    module.def("detect", detect);
    module.def("mix_files", mix_files);
    module.def("mix_array", mix_array);
    module.def("compare", compare);
}

}  // namespace leeward::python

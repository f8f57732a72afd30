#pragma once

// What every function of the module shares: options, threads, Ctrl-C, and results.

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "jobs/commands.h"
#include "jobs/figures.h"

namespace leeward::python {

namespace py = pybind11;

/// Sets each option that is neither None nor False. Names have `_` for `-`.
void set_options(const jobs::OptionTable& table, const py::dict& options);

/// Runs `work` on other threads, while this one lets go of the GIL and looks out for Ctrl-C. Its
/// messages become warnings; or, if it returns that some items failed, a RuntimeError.
void run(int threads, const std::function<std::size_t(const io::Observer&)>& work);

/// A job as Python's keywords describe it.
template <class Job>
struct Call {
    explicit Call(const py::dict& options) {
        jobs::OptionTable table = jobs::options_of(job);
        jobs::add_threads(table, threads);
        set_options(table, options);
    }

    Job job;
    int threads = 0;
};

/// (frames, channels) of floats, which must be contiguous.
MatrixView view_of(const py::buffer_info& buffer);

/// Samples with their rate, or nothing.
using MaybeArray = std::optional<std::pair<py::buffer, int>>;

/// Keeps an array in place while a job reads it.
struct HeldSamples {
    explicit HeldSamples(const MaybeArray& array) {
        if (array) {
            buffer = array->first.request();
            samples = {view_of(buffer), array->second};
        }
    }

    /// The samples, under the name of the one input; without any, the inputs' own sounds.
    std::vector<media::Sound> or_those_in(const std::vector<Path>& inputs) const {
        return samples ? std::vector<media::Sound>{{inputs.at(0), samples}}
                       : jobs::sounds_in(inputs);
    }

    py::buffer_info buffer;
    std::optional<media::Samples> samples;
};

py::object to_python(const std::string& text);
py::object to_python(const jobs::Figures& figures);

void add_wind(py::module_& module);
void add_speech(py::module_& module);

}  // namespace leeward::python

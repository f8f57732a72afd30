// leeward._core. The package beside it gives it types and docs.

#include "adapters/python/calls.h"

namespace leeward::python {
namespace {

/// For each command, each option's kind, choices, and whether it repeats.
template <class... Jobs>
py::dict describe_options() {
    constexpr std::array kKinds{"flag", "whole", "number", "text", "path", "times"};
    py::dict commands;
    const auto describe = [&](auto job) {
        const jobs::OptionTable table = jobs::options_of(job);
        py::dict options;
        for (const jobs::Option& option : table.options) {
            options[option.name.c_str()] = py::make_tuple(
                kKinds.at(static_cast<std::size_t>(option.kind)), option.choices, option.repeats);
        }
        commands[table.command.c_str()] = options;
    };
    (describe(Jobs()), ...);
    return commands;
}

/// A message may quote a file's name, which need not be UTF-8.
void translate(std::exception_ptr failure) {
    try {
        std::rethrow_exception(std::move(failure));
    } catch (const py::builtin_exception&) {
        throw;
    } catch (const std::invalid_argument& error) {
        PyErr_SetObject(PyExc_ValueError, to_python(std::string(error.what())).ptr());
    } catch (const std::runtime_error& error) {
        PyErr_SetObject(PyExc_RuntimeError, to_python(std::string(error.what())).ptr());
    }
}

}  // namespace
}  // namespace leeward::python

PYBIND11_MODULE(_core, module) {
    using namespace leeward;
    using namespace leeward::jobs;
    pybind11::register_local_exception_translator(python::translate);
    module.attr("version") = LEEWARD_VERSION;
    module.def("options", python::describe_options<CleanJob, LearnJob, DetectJob, MixJob, TrainJob,
                                                   RecognizeJob, AlignJob, RoverJob, ScoreJob>);
    python::add_wind(module);
    python::add_speech(module);
}

#include "adapters/python/calls.h"

#include <atomic>
#include <future>
#include <mutex>

#include "offline/threads.h"

namespace leeward::python {
namespace {

using jobs::Option;

std::string as_bytes(const py::handle& text) {
    const py::module_ os = py::module_::import("os");
    const bool is_path =
        py::isinstance(text, os.attr("PathLike")) || py::isinstance<py::bytes>(text);
    return py::bytes(os.attr("fsencode")(is_path ? text : py::str(text)));
}

bool is_list(const py::handle& value) {
    return py::isinstance<py::list>(value) || py::isinstance<py::tuple>(value);
}

/// (start, end)
bool is_interval(const py::handle& value) {
    return is_list(value) && py::len(value) == 2 && PyNumber_Check(value[py::int_(0)].ptr()) != 0;
}

Option::Value to_value(Option::Kind kind, const py::object& value) {
    switch (kind) {
        case Option::Kind::kFlag:
            return static_cast<bool>(py::bool_(value));
        case Option::Kind::kWhole:
            return (py::isinstance<py::str>(value) ? py::int_(value) : value.attr("__index__")())
                .cast<std::uint64_t>();
        case Option::Kind::kNumber:
            return static_cast<double>(py::float_(value));
        case Option::Kind::kTimes:
            if (is_interval(value)) {
                return Interval{py::float_(value[py::int_(0)]), py::float_(value[py::int_(1)])};
            }
            [[fallthrough]];
        default:
            return as_bytes(value);
    }
}

void set_one(const Option& option, const py::object& given) {
    Option::Value value;
    try {
        value = to_value(option.kind, given);
    } catch (const std::exception&) {
        throw std::invalid_argument(option.name + " cannot be " + std::string(py::repr(given)));
    }
    option.set(value);
}

}  // namespace

void set_options(const jobs::OptionTable& table, const py::dict& options) {
    for (const auto& [key, value] : options) {
        const auto name = key.attr("rstrip")("_").attr("replace")("_", "-").cast<std::string>();
        const auto option = std::ranges::find(table.options, name, &Option::name);
        if (option == table.options.end()) {
            throw std::invalid_argument(table.command + " has no option " +
                                        std::string(py::str(key)));
        }
        if (value.is_none() || value.ptr() == Py_False) {
            continue;
        }
        const bool are_times = option->kind == Option::Kind::kTimes;
        if (!option->repeats || !is_list(value) || (are_times && is_interval(value))) {
            set_one(*option, py::reinterpret_borrow<py::object>(value));
            continue;
        }
        if (are_times && py::len(value) == 0) {  // no times at all, which is not the default
            constexpr double kNever = std::numeric_limits<double>::max();
            option->set(Interval{kNever / 2, kNever});
        }
        for (const py::handle each : value) {
            set_one(*option, py::reinterpret_borrow<py::object>(each));
        }
    }
}

void run(int threads, const std::function<std::size_t(const io::Observer&)>& work) {
    std::atomic<bool> stop = false;
    std::vector<std::string> messages;
    std::mutex mutex;
    const auto progress = [&](double /*fraction*/) {
        if (stop) {
            throw io::Interrupted();
        }
    };
    const auto warn = [&](const std::string& message) {
        const std::scoped_lock lock(mutex);
        messages.push_back(message);
    };
    std::size_t failed = 0;
    std::future<void> done = std::async(std::launch::async, [&] {
        with_threads(threads, [&] { failed = work({progress, warn}); });
    });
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
    if (failed > 0) {
        std::string all = std::to_string(failed) + " failed, and the rest are done:";
        std::ranges::for_each(messages, [&](const std::string& message) { all += '\n' + message; });
        throw std::runtime_error(all);
    }
    for (const std::string& message : messages) {
        py::module_::import("warnings").attr("warn")(to_python(message), py::arg("stacklevel") = 2);
    }
}

MatrixView view_of(const py::buffer_info& buffer) {
    if (buffer.ndim != 2 || buffer.format != "f" ||
        PyBuffer_IsContiguous(buffer.view(), 'C') == 0) {
        throw std::invalid_argument("expected contiguous float32 (frames, channels)");
    }
    const auto channels = static_cast<std::size_t>(buffer.shape[1]);
    return {static_cast<float*>(buffer.ptr), static_cast<std::size_t>(buffer.shape[0]), channels,
            channels};
}

py::object to_python(const std::string& text) {
    return py::reinterpret_steal<py::object>(
        PyUnicode_DecodeFSDefaultAndSize(text.data(), static_cast<Py_ssize_t>(text.size())));
}

py::object to_python(const jobs::Figures& figures) {
    if (figures.is_object()) {
        py::dict all;
        for (const auto& [name, value] : figures.items()) {
            all[name.c_str()] = to_python(value);
        }
        return std::move(all);
    }
    if (figures.is_array()) {
        py::list all;
        for (const jobs::Figures& value : figures) {
            all.append(to_python(value));
        }
        return std::move(all);
    }
    if (figures.is_string()) {
        return to_python(figures.get_ref<const std::string&>());
    }
    if (figures.is_number_float()) {
        return py::float_(figures.get<double>());
    }
    if (figures.is_boolean()) {
        return py::bool_(figures.get<bool>());
    }
    return figures.is_null() ? py::object(py::none()) : py::int_(figures.get<std::int64_t>());
}

}  // namespace leeward::python

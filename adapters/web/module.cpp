// What worker.js calls. Each call returns an object, which has `error` if it failed.

#include <emscripten/bind.h>
#include <emscripten/val.h>

#include <chrono>
#include <deque>

#include "adapters/web/audition.h"
#include "jobs/clean.h"
#include "report/overview.h"

namespace leeward::web {
namespace {

using emscripten::val;

std::vector<Interval> times_from(const val& pairs) {
    std::vector<Interval> times;
    for (const val& pair : emscripten::vecFromJSArray<val>(pairs)) {
        times.push_back({pair[0].as<double>(), pair[1].as<double>()});
    }
    return times;
}

Choices choices_from(const val& choices) {
    const val only = choices["only"];
    return {choices["strength"].as<float>(), choices["sensitivity"].as<float>(),
            only.isArray() ? std::optional(times_from(only)) : std::nullopt,
            times_from(choices["keep"])};
}

/// Runs `work`, which fills in the answer.
template <class Work>
val answer(const Path& path, Work work) {
    val result = val::object();
    try {
        io::naming_failures(path, [&] { work(result); });
    } catch (const std::exception& error) {
        result.set("error", std::string(error.what()));
    }
    return result;
}

/// Is due at first, and then once in a while.
class Pace {
public:
    explicit Pace(std::chrono::milliseconds period) : period_(period) {}

    bool is_due() {
        const auto now = std::chrono::steady_clock::now();
        if (now < next_) {
            return false;
        }
        next_ = now + period_;
        return true;
    }

private:
    std::chrono::milliseconds period_;
    std::chrono::steady_clock::time_point next_;
};

/// Does what `leeward clean INPUT -o FOLDER/` does, under the name that it would choose beside
/// INPUT. `listener` has progress(fraction) and overview(json).
val clean(const std::string& input, const std::string& folder, const val& choices,
          const val& listener) {
    using namespace std::chrono_literals;
    return answer(input, [&](val& result) {
        const Cleaning cleaning = choices_from(choices).cleaning();
        std::optional<report::Overview> overview;
        std::deque<WindMeter> meters;
        bool has_news = false;
        const auto make = [&](StreamFormat format, AudioProcessor::Sink sink) {
            report::Overview* shown = overview ? nullptr : &overview.emplace(format.sample_rate);
            WindMeter* meter = &meters.emplace_back(format.sample_rate);
            return make_cleaner(cleaning, format, [=, &has_news](const Stretch& stretch) {
                meter->push(stretch);
                if (shown != nullptr) {
                    shown->push(stretch);
                    has_news = true;
                }
                sink(stretch);
            });
        };
        Pace to_tell(100ms);
        Pace to_draw(1500ms);
        to_draw.is_due();  // a short clip is drawn only once
        val notes = val::array();
        const io::Observer observer{
            [&](double fraction) {
                if (to_tell.is_due()) {
                    listener.call<void>("progress", fraction);
                }
                if (to_draw.is_due() && std::exchange(has_news, false)) {
                    listener.call<void>("overview", overview->data().dump());
                }
            },
            [&](const std::string& note) { notes.call<void>("push", note); }};

        const Path name = jobs::default_output(input).filename();
        io::PendingFile output({{input}, false}, folder / name);
        jobs::CleanedFile file;
        const media::Written written =
            jobs::clean_tracks({input, output, nullptr}, make, observer, file);
        output.commit();
        const bool is_copy = written == media::Written::kCopy;
        file.action = is_copy ? jobs::Action::kCopiedUnchanged : jobs::Action::kRewritten;
        overview->finish();
        listener.call<void>("overview", overview->data().dump());

        val gusts = val::array();
        for (const WindMeter& meter : meters) {
            for (const Detection::Gust& gust : meter.result().gusts) {
                gusts.call<void>("push", val::array(std::vector{gust.time.start, gust.time.end}));
            }
        }
        result.set("name", name.string());
        result.set("summary", jobs::summary_of(file));
        result.set("notes", notes);
        result.set("gusts", gusts);
    });
}

/// The clip that is being listened to.
std::optional<media::SeekingReader> opened;

val open(const std::string& input) {
    return answer(input, [&](val& result) {
        opened.emplace(input);
        result.set("seconds", opened->seconds());
        result.set("startSeconds", opened->start_seconds());
    });
}

/// `rows` are those of `audition`.
val listen(const std::string& input, const val& choices, double start, double end, int rate) {
    return answer(input, [&](val& result) {
        const Matrix audio = audition(opened.value(), choices_from(choices), {start, end}, rate);
        val rows = val::array();
        for (std::size_t row = 0; row < audio.rows(); ++row) {
            const val view(emscripten::typed_memory_view(audio.columns(), audio[row].data()));
            rows.call<void>("push", view.call<val>("slice"));
        }
        result.set("rows", rows);
    });
}

}  // namespace

EMSCRIPTEN_BINDINGS(leeward) {
    emscripten::function("clean", &clean);
    emscripten::function("open", &open);
    emscripten::function("listen", &listen);
}

}  // namespace leeward::web

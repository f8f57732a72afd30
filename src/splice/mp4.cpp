#include "splice/mp4.h"

#include <cmath>
#include <deque>
#include <utility>

#include "splice/mp4_offsets.h"
#include "splice/mp4_samples.h"
#include "splice/tags.h"

namespace leeward::splice {
namespace {

/// For each new packet: the old one in whose time it starts, and the samples that it starts into
/// it.
std::vector<std::pair<std::size_t, std::int64_t>> find_places(const Packets& old,
                                                              const NewMp4Sound& sound) {
    std::vector<std::int64_t> starts;  // of the old packets, in samples
    auto mark = sound.marks.begin();
    std::int64_t byte = 0;
    for (const std::uint32_t size : old.sizes) {
        mark =
            std::find_if(mark, sound.marks.end(), [&](const auto& at) { return at.byte >= byte; });
        starts.push_back(mark == sound.marks.end() ? 0 : mark->sample);
        byte += size;
    }
    if (old.sizes.empty() || sound.marks.empty() || byte != sound.marks.back().byte) {
        throw Malformed("its sound is not all where its tables say");
    }
    const bool one_for_one = sound.packets->count() == std::ssize(old.sizes);
    std::vector<std::pair<std::size_t, std::int64_t>> places;
    std::size_t place = 0;
    for (std::int64_t i = 0; i < sound.packets->count(); ++i) {
        if (one_for_one) {
            places.emplace_back(i, 0);
            continue;
        }
        const std::int64_t time = (*sound.packets)[i].time;
        while (place + 1 < starts.size() && starts[place + 1] <= time) {
            ++place;
        }
        places.emplace_back(place, std::max<std::int64_t>(time - starts[place], 0));
    }
    return places;
}

/// Lays the new packets on the old ones' timeline and in their runs.
Packets lay_out(const Packets& old, const NewMp4Sound& sound, std::uint64_t timescale) {
    const auto places = find_places(old, sound);
    std::vector<std::int64_t> old_times{0};
    for (const std::uint32_t duration : old.durations) {
        old_times.push_back(old_times.back() + duration);
    }
    const auto time_of = [&](std::size_t i) {
        if (i == 0 || i == places.size()) {
            return i == 0 ? 0 : old_times.back();
        }
        const auto [place, samples] = places[i];
        const std::int64_t into =
            std::llround(static_cast<double>(samples) * static_cast<double>(timescale) /
                         sound.codec.sample_rate);
        // The old packet may have been cut short, as at the end of a clip.
        return std::clamp(old_times[place + 1] - 1, old_times[place], old_times[place] + into);
    };
    Packets fresh{.runs = old.runs};
    std::size_t run_end = 0;
    std::size_t i = 0;
    for (Run& run : fresh.runs) {
        run.delay = time_of(i) - old_times[run_end];
        run_end += std::exchange(run.count, 0);
        for (; i < places.size() && places[i].first < run_end; ++i, ++run.count) {
            fresh.sizes.push_back((*sound.packets)[as_offset(i)].size);
            fresh.durations.push_back(time_of(i + 1) - time_of(i));
        }
    }
    return fresh;
}

void drop_gain_tags(Box& moov) {
    Box* udta = moov.find("udta");
    if (udta == nullptr) {
        return;
    }
    udta->open();
    Box* meta = udta->find("meta");
    if (meta == nullptr || meta->body.size() < 4) {
        return;
    }
    meta->open(big(meta->body, 0, 4) == 0 ? 4 : 0);  // QuickTime's has no version
    if (Box* list = meta->find("ilst")) {
        list->open();
        std::erase_if(list->children, [](const Box& tag) {
            Box opened{tag.type, tag.type == "----" ? tag.body : ""};
            opened.open();
            const Box* name = opened.find("name");
            return name != nullptr && name->body.size() > 4 && is_gain_tag(name->body.substr(4));
        });
    }
}

class Movie {
public:
    Movie(const Source& file, Edits overwrites)
        : most_packets_(static_cast<std::size_t>(std::min<std::int64_t>(file.size(), 1 << 26))),
          edits_(std::move(overwrites)) {
        for (const TopBox& top : top_boxes(file)) {
            Part& part = parts_.emplace_back(Part{top});
            if (holds_offsets(top.type)) {
                part.box = top.read(file);
            }
            if (top.type == "moov" && moov_ == nullptr) {
                moov_ = &part.box;
            }
        }
        if (moov_ == nullptr) {
            throw Malformed("it lacks the box moov");
        }
        drop_gain_tags(*moov_);
    }

    void replace(const std::vector<NewMp4Sound>& sounds) {
        std::map<std::uint32_t, Packets> old;
        for (const NewMp4Sound& sound : sounds) {
            old[sound.track_id] = read_chunks(trak(sound.track_id).at(kTables), most_packets_);
        }
        for (Part& part : parts_) {
            if (part.top.type == "moof") {
                read_fragments(part, old);
            }
        }
        for (const NewMp4Sound& sound : sounds) {
            replace(sound, old[sound.track_id]);
        }
    }

    /// The boxes' sizes move the offsets, and the offsets may widen a box; so this goes round
    /// until nothing moves.
    Edits finish() {
        for (const Part& part : parts_) {
            edits_.push_back({part.range()});
            edits_.back().bytes.resize(part.range().size);
        }
        sort_by_offset(edits_);
        constexpr int kMostRounds = 16;
        for (int round = 0; round < kMostRounds; ++round) {
            const Shifts shifts(edits_);
            bool moved = false;
            for (const Part& part : parts_) {
                Edit& edit = *std::ranges::lower_bound(edits_, part.top.range.offset, {},
                                                       [](const Edit& e) { return e.old.offset; });
                const std::size_t before = edit.bytes.size();
                edit.bytes = renewed(part, shifts);
                moved = moved || edit.bytes.size() != before;
            }
            if (!moved) {
                return std::move(edits_);
            }
        }
        throw Malformed("its offsets do not settle");
    }

private:
    static constexpr std::string_view kTables = "mdia/minf/stbl";

    struct Part {
        TopBox top;
        Box box;                          ///< Empty unless it holds offsets.
        std::vector<std::int64_t> bases;  ///< Of each `traf`.

        /// What is written anew: the whole of a box that holds offsets, or else its header.
        Range range() const {
            return box.type.empty() ? Range{top.range.offset, top.header_bytes} : top.range;
        }
    };

    /// An encrypted track's offsets point into its own tables.
    static void refuse_encryption(const Box* tables) {
        if (tables != nullptr && tables->find("saio") != nullptr) {
            throw std::runtime_error("has an encrypted track, which new sound would break");
        }
    }

    Box& trak(std::uint32_t id) {
        Box* found = nullptr;
        for (Box& box : moov_->children) {
            refuse_encryption(box.find(kTables));
            found = box.type == "trak" && track_id(box) == id ? &box : found;
        }
        if (found == nullptr) {
            throw Malformed("its sound track cannot be found");
        }
        return *found;
    }

    void read_fragments(Part& part, std::map<std::uint32_t, Packets>& wanted) {
        for (const TrackFragment& fragment :
             read_fragment(part.box, part.top.range.offset, *moov_, most_packets_)) {
            refuse_encryption(fragment.traf);
            part.bases.push_back(fragment.base);
            if (const auto track = wanted.find(fragment.track_id); track != wanted.end()) {
                auto& [sizes, durations, runs] = track->second;
                std::ranges::copy(fragment.packets.sizes, std::back_inserter(sizes));
                std::ranges::copy(fragment.packets.durations, std::back_inserter(durations));
                std::ranges::copy(fragment.packets.runs, std::back_inserter(runs));
                most_packets_ -= fragment.packets.sizes.size();
            }
        }
    }

    void replace(const NewMp4Sound& sound, const Packets& old) {
        Box& track = trak(sound.track_id);
        const Packets fresh = lay_out(old, sound, track_timescale(track));
        write_packets(track.at(kTables), fresh, fresh.sizes.size() == old.sizes.size());

        edits_.reserve(edits_.size() + fresh.runs.size() + parts_.size());
        auto size = fresh.sizes.begin();
        Range spooled;
        for (const Run& run : fresh.runs) {
            spooled = {spooled.end(), 0};
            std::for_each_n(size, run.count, [&](std::uint32_t bytes) { spooled.size += bytes; });
            size += run.count;
            if (run.range.size > 0) {
                edits_.push_back({run.range, {}, sound.packets, spooled});
            } else if (spooled.size > 0) {
                throw Malformed("its sound has empty packets");
            }
        }
        Mp4Codec codec = sound.codec;
        const auto samples =
            static_cast<double>(std::max<std::int64_t>(sound.marks.back().sample, 1));
        codec.largest_packet = fresh.sizes.empty() ? 0 : std::ranges::max(fresh.sizes);
        codec.bit_rate = static_cast<std::uint32_t>(
            std::min(8.0 * static_cast<double>(spooled.end()) * codec.sample_rate / samples, 4e9));
        describe_new_sound(track.at(kTables).at("stsd"), codec);
    }

    static std::string renewed(const Part& part, const Shifts& shifts) {
        const auto& [type, range, header_bytes, open_ended] = part.top;
        if (part.box.type.empty()) {
            const Range body{range.offset + header_bytes, range.size - header_bytes};
            // An `ssix` parts a segment's bytes by level, and has become false.
            return open_ended ? as_big(0, 4) + type
                              : box_header(type == "ssix" ? "free" : type,
                                           as_offset(shifts.moved_size(body)), header_bytes == 16);
        }
        Box box = part.box;
        move_offsets(box, range, shifts);
        auto base = part.bases.begin();
        for (Box& traf : box.children) {
            if (traf.type == "traf" && base != part.bases.end()) {
                move_fragment_offsets(traf, *base++, shifts);
            }
        }
        return box.printed();
    }

    std::size_t most_packets_;
    std::deque<Part> parts_;
    Box* moov_ = nullptr;
    Edits edits_;
};

}  // namespace

Edits splice_mp4(const Source& file, const std::vector<NewMp4Sound>& sounds, Edits overwrites) {
    Movie movie(file, std::move(overwrites));
    movie.replace(sounds);
    return movie.finish();
}

}  // namespace leeward::splice

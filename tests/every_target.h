#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>

#include "tests/helpers.h"

namespace leeward::test {

/// Runs a check once with each instruction set that this machine has, the portable one included.
template <class Check>
void on_every_target(Check check) {
    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        check();
    }
    hwy::SetSupportedTargetsForTest(0);
}

/// Holds what `compute` gives with each instruction set to what it gives with the portable one.
template <class Compute>
void expect_every_target_agrees(Compute compute, double least_snr_db) {
    hwy::SetSupportedTargetsForTest(hwy::SupportedAndGeneratedTargets().back());
    const Matrix portable = compute();
    hwy::SetSupportedTargetsForTest(0);
    ASSERT_NE(hwy::SupportedAndGeneratedTargets().back() & (HWY_SCALAR | HWY_EMU128), 0);
    on_every_target(
        [&] { EXPECT_GT(snr_db(portable.values(), compute().values()), least_snr_db); });
}

}  // namespace leeward::test

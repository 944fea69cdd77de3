#include "server/core/container.h"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "gtest/gtest.h"
#include "tests/support/scratch_dir.h"

namespace fitmatrix {
namespace {

ContainerLimits LimitsAmong(const std::map<std::string, std::string>& files) {
  const ScratchDir root;
  for (const auto& [name, text] : files) {
    const std::filesystem::path path = root.PathOf(name);
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }
  return ReadContainerLimits(root.path());
}

constexpr char kUnifiedMount[] =
    "21 20 0:5 / /proc rw - proc proc rw\n"
    "30 20 0:26 / /sys/fs/cgroup ro,nosuid shared:4 - cgroup2 cgroup2 rw\n";

TEST(ContainerTest, ReadsVersion2InANamespaceOfItsOwn) {
  const ContainerLimits limits =
      LimitsAmong({{"proc/self/cgroup", "0::/\n"},
                   {"proc/self/mountinfo", kUnifiedMount},
                   {"sys/fs/cgroup/cpu.max", "150000 100000\n"},
                   {"sys/fs/cgroup/memory.max", "3221225472\n"}});
  EXPECT_EQ(limits.cpu_count, 1.5);
  EXPECT_EQ(limits.memory_bytes, int64_t{3} << 30);
}

TEST(ContainerTest, TakesTheLeastOfTheGroupsAbove) {
  const ContainerLimits limits =
      LimitsAmong({{"proc/self/cgroup", "0::/a.slice/b.service\n"},
                   {"proc/self/mountinfo", kUnifiedMount},
                   {"sys/fs/cgroup/a.slice/cpu.max", "50000 100000\n"},
                   {"sys/fs/cgroup/a.slice/memory.max", "9000\n"},
                   {"sys/fs/cgroup/a.slice/other/memory.max", "1\n"},
                   {"sys/fs/cgroup/a.slice/b.service/cpu.max", "max 100000\n"},
                   {"sys/fs/cgroup/a.slice/b.service/memory.max", "max\n"},
                   {"sys/fs/cgroup/a.slice/b.service/memory.high", "8000\n"}});
  EXPECT_EQ(limits.cpu_count, 0.5);
  EXPECT_EQ(limits.memory_bytes, 8000);
}

// Docker mounts only the container's own group, under the host's name for it.
TEST(ContainerTest, ReadsVersion1) {
  const ContainerLimits limits = LimitsAmong(
      {{"proc/self/cgroup",
        "5:cpuset:/x\n4:memory:/docker/1\n2:cpu,cpuacct:/docker/1\n0::/\n"},
       {"proc/self/mountinfo",
        "1 0 0:1 /x /set ro - cgroup cgroup rw,cpuset\n"
        "2 0 0:2 /docker/1 /cpu ro - cgroup cgroup rw,cpu,cpuacct\n"
        "3 0 0:3 /docker/1 /memory ro master:9 - cgroup cgroup rw,memory\n"},
       {"cpu/cpu.cfs_quota_us", "400000\n"},
       {"cpu/cpu.cfs_period_us", "100000\n"},
       {"memory/memory.limit_in_bytes", "536870912\n"}});
  EXPECT_EQ(limits.cpu_count, 4);
  EXPECT_EQ(limits.memory_bytes, 512 << 20);
}

TEST(ContainerTest, FindsNoLimitWhereThereIsNone) {
  for (const ContainerLimits& limits :
       {LimitsAmong({}),
        LimitsAmong({{"proc/self/cgroup", "1:cpu,memory:/\n"},
                     {"proc/self/mountinfo",
                      "1 0 0:1 / /g rw - cgroup cgroup rw,cpu,memory\n"},
                     {"g/cpu.cfs_quota_us", "-1\n"},
                     {"g/cpu.cfs_period_us", "100000\n"},
                     {"g/memory.limit_in_bytes", "9223372036854771712\n"}})}) {
    EXPECT_EQ(limits.cpu_count, std::nullopt);
    EXPECT_EQ(limits.memory_bytes, std::nullopt);
  }
}

TEST(ContainerTest, ALimitOnlyLowersWhatTheComputerHas) {
  EXPECT_EQ(UsableCpuCount({.cpu_count = 0.2}), 1);
  EXPECT_EQ(UsableCpuCount({.cpu_count = 1.5}),
            std::min(2, UsableCpuCount({})));
  EXPECT_EQ(UsableCpuCount({.cpu_count = 1e6}), UsableCpuCount({}));
  EXPECT_EQ(UsableMemoryBytes({.memory_bytes = 1000}), 1000);
  EXPECT_EQ(UsableMemoryBytes({.memory_bytes = int64_t{1} << 60}),
            UsableMemoryBytes({}));
}

}  // namespace
}  // namespace fitmatrix

#pragma once

constexpr double factor = 13;

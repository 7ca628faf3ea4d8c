// Sources that show the values of another in a different order or shape.
#pragma once

#include <string_view>

#include "robam/source.h"

namespace robam {

// The number of values, or kMaxBits + 1 if it is larger.
size_t CappedSize(const Shape& shape);
// Without axes of length 1, other than those that a flat pattern or a picture needs.
Shape Squeezed(Shape shape);
// Throws InputError unless a pattern of this shape has between 1 and kMaxBits values.
void RequirePatternSize(const Shape& shape, std::string_view name);

// Owns `values`, which fill `axes` in C order.
Source HeldNumbers(std::vector<double> values, std::vector<size_t> axes, std::string name);

Source SelectRows(const Source& source, std::vector<size_t> rows);
Source SelectColumns(const Source& source, std::vector<size_t> columns);
// Splits each row into patterns of `shape`, or joins rows into them. One size must divide the
// other.
Source Reshaped(const Source& source, const Shape& shape);

// The places among `count` columns of those that --columns names: numbers from 1 or `headings`,
// with '-' for a range and '+' between several. Throws InputError if there is no such column.
std::vector<size_t> ColumnsNamed(std::string_view spec, size_t count,
                                 const std::vector<std::string>& headings, std::string_view name);
// Headings that differ only in case, or in how accents are stored, are the same.
std::string HeadingKey(const std::string& heading);

}  // namespace robam

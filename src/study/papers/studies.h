// The studies that `reproduce` runs, as data.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "study/papers/claims.h"

namespace robam::studies {

// Adds measures of a model that no attack gives.
using Probe = void (*)(const Model& model, RunRecord& record, const Progress& progress);

struct Study {
  // Each of these methods meets each of these attacks.
  struct Part {
    std::vector<std::pair<std::string, std::string>> methods;  // Names and specs.
    size_t pairs = 0;
    std::vector<std::string> attacks;
  };

  StudyInfo info;
  std::vector<std::string> notes;
  std::vector<Part> parts;
  std::map<std::string, std::string> captions;  // As in StudyResult.
  Probe probe = nullptr;
  std::vector<PrintedTable> tables;
  std::vector<Claim> claims;
  // By a method's name, the memory that is scored in its place.
  std::map<std::string, OwnMemory> own_memories;
  std::vector<OwnAttack> own_attacks;  // Every part meets them too.
  // If set, makes the study for fewer pairs than `info` asks for.
  Study (*for_pairs)(size_t pairs) = nullptr;
};

Study ShenCruzStudy();
Study HopfieldStudy(size_t images);
std::vector<Study> LinStudies(bool quick);
std::vector<Study> AllStudies(bool quick);

// "weight_1", ...; "well_radius"; and "lost_at_1" and "lost_at_2": how often a state so many flips
// from a pair fails to settle on it. Every state is tried with each side updated first.
void ProbeWells(const Model& model, RunRecord& record, const Progress& progress);
// "epochs_to_store": the length of the history up to the first epoch with no wrong bit, if any.
void ProbeConvergence(const Model& model, RunRecord& record, const Progress& progress);
// "energy_rises": the share of noisy cues during whose recall the energy rises.
void ProbeEnergy(const Model& model, RunRecord& record, const Progress& progress);

}  // namespace robam::studies

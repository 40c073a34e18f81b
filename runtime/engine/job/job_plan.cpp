#include "engine/job/job_plan.h"

#include "engine/job/budget.h"
#include "engine/threads/threads.h"

namespace splitmr {

Listing list_files(const Step& step, const ListInputs& list) {
  const ListingBudget budget = listing_budget(step.resources);
  Threads threads(budget.threads);
  ListingOptions options = step.listing;
  options.memory = budget.memory;
  options.for_each = [&](std::uint64_t count, const auto& body) {
    threads.for_each(count, [&](std::uint64_t index, unsigned /*worker*/) { body(index); });
  };
  return list(step.inputs, options);
}

JobPlan plan_splits(const Step& step, Listing listing) {
  return {step, make_plan(std::move(listing), *step.format, step.sizes)};
}

}  // namespace splitmr

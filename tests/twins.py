"""Slow, obvious versions of the kernels, written straight from the formulas."""

import math
from collections import Counter

import numpy as np


def log_firing(data, training, memberships, row, columns, weighted=True, smoothing=0.1):
    """Of the rule that describes the rows `training` with these memberships."""
    total = 0.0
    for column in columns:
        value, seen = float(data.values[column, row]), data.values[column, training].astype(float)
        if math.isnan(value):
            continue
        seen, shares = seen[~np.isnan(seen)], memberships[~np.isnan(seen)]
        if data.levels[column]:
            count = shares[seen == value].sum()
            total += math.log((count + smoothing) / (shares.sum() + smoothing * data.levels[column]))
        else:
            centre = np.average(seen, weights=shares**2) if len(seen) else 0
            deviation = math.sqrt(np.average((seen - centre) ** 2, weights=shares)) if len(seen) else 1
            width = max(math.sqrt(2) * deviation, 0.1)
            total += -(((value - centre) / width) ** 2) - (math.log(width) if weighted else 0)
    return total


def class_probabilities(data, folds, columns, priors=False, **options):
    """[row, class] under one rule a class, each row from the other folds."""
    logs = np.full((len(folds), data.class_count), -np.inf)
    for row, fold in enumerate(folds):
        others = (folds != fold) | (len(set(folds)) == 1)
        for label in set(data.labels[others]):
            own = np.flatnonzero(others & (data.labels == label))
            logs[row, label] = log_firing(data, own, np.ones(len(own)), row, columns, **options)
            logs[row, label] += math.log(len(own) / others.sum()) if priors else 0
    odds = np.exp(logs - logs.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def nearest_rows(data, folds, columns, count):
    """For each row, its nearest rows in other folds, nearest and then earliest first."""
    nearest = []
    for row, fold in enumerate(folds):
        distances = np.zeros(len(folds))
        for column in columns:
            values = np.nan_to_num(data.values[column].astype(float), nan=-1 if data.levels[column] else 0)
            distances += values != values[row] if data.levels[column] else (values - values[row]) ** 2
        others = np.flatnonzero(folds != fold)
        nearest.append(others[np.argsort(distances[others], kind="stable")[:count]])
    return nearest


def neighbour_votes(data, folds, columns, count):
    return [data.labels[each].tolist() for each in nearest_rows(data, folds, columns, count)]


def commonest(votes):
    return Counter(votes).most_common(1)[0][0]


def score(labels, predicted, balanced):
    hits = np.asarray(predicted) == labels
    return np.mean([hits[labels == label].mean() for label in set(labels)]) if balanced else hits.mean()


def score_range(labels, probabilities, balanced):
    """Rounding may settle an exact tie either way, so a score lies between the worst and the best settlement."""
    leaders = probabilities >= probabilities.max(axis=1, keepdims=True) - 1e-5
    leads = leaders[np.arange(len(labels)), labels]
    worst, best = (np.where(hit, labels, -1) for hit in (leads & (leaders.sum(axis=1) == 1), leads))
    return score(labels, worst, balanced) - 1e-9, score(labels, best, balanced) + 1e-9


def one_minus_brier(labels, probabilities):
    return 1 - ((probabilities - np.eye(probabilities.shape[1])[labels]) ** 2).sum(axis=1)


def cmeans_round(points, centres):
    distances = np.linalg.norm(points.T[None] - centres[:, None], axis=2)
    memberships = 1 / ((distances[:, None] / distances[None]) ** 2).sum(axis=1)
    return memberships, memberships**2 @ points.T / (memberships**2).sum(axis=1, keepdims=True)


def predict_from_record(record, row):
    """What docs/files.md says that rules.json means."""
    scores = dict.fromkeys(record["classes"], 0.0)
    for rule in record["rules"]:
        firing = 1.0
        for term in rule["terms"]:
            value = row[term["column"]]
            if term["type"] == "category":
                firing *= term["memberships"].get(value if isinstance(value, str) else "", 1.0)
            elif not math.isnan(value):
                firing *= term["weight"] * math.exp(-(((value - term["centre"]) / term["width"]) ** 2))
        scores[rule["class"]] += firing
    return max(scores, key=scores.get)

// Reads one job as numbers, does it with Detour, and writes the times and answers as JSON.

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <iostream>
#include <map>
#include <utility>
#include <vector>

using Point = std::array<float, 3>;
using Polygon = std::vector<unsigned short>;
using Clock = std::chrono::steady_clock;

constexpr int CORNERS = DT_VERTS_PER_POLYGON, LONGEST_PATH = 4096, LONGEST_CORRIDOR = 255;
constexpr unsigned short NONE = 0xffff;
constexpr float REACH[3] = {0.1f, 1.0f, 0.1f};

static double milliseconds_since(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

static size_t read_count() {
    size_t count = 0;
    std::cin >> count;
    return count;
}

static std::vector<Point> read_points() {
    std::vector<Point> points(read_count());
    for (Point& point : points) std::cin >> point[0] >> point[1] >> point[2];
    return points;
}

static float area(const std::vector<Point>& at, const Polygon& polygon) {
    float sum = 0;
    for (size_t i = 2; i < polygon.size(); i++)
        sum += dtTriArea2D(&at[polygon[0]][0], &at[polygon[i - 1]][0], &at[polygon[i]][0]);
    return std::abs(sum);
}

// Detour's polygons have six corners at most, so a larger one is cut into the fewest that will do.
static void add_pieces(const std::vector<Point>& at, Polygon rest, std::vector<Polygon>& pieces) {
    while (rest.size() > CORNERS) {
        Polygon best = rest;
        float most = -1;
        for (size_t turn = 0; turn < rest.size(); turn++) {
            std::rotate(rest.begin(), rest.begin() + 1, rest.end());
            float piece = area(at, Polygon(rest.begin(), rest.begin() + CORNERS));
            float smaller = std::min(piece, area(at, rest) - piece);
            if (smaller > most) most = smaller, best = rest;
        }
        pieces.emplace_back(best.begin(), best.begin() + CORNERS);
        best.erase(best.begin() + 1, best.begin() + CORNERS - 1);
        rest = best;
    }
    pieces.push_back(rest);
}

static bool read_mesh(dtNavMesh& mesh, float radius) {
    std::vector<Point> points = read_points();
    std::vector<Polygon> polygons;
    for (size_t left = read_count(); left > 0; left--) {
        Polygon polygon(read_count());
        // Detour's corners go round the other way.
        for (auto corner = polygon.rbegin(); corner != polygon.rend(); ++corner) std::cin >> *corner;
        add_pieces(points, polygon, polygons);
    }
    dtNavMeshCreateParams params{};
    dtVcopy(params.bmin, &points[0][0]);
    dtVcopy(params.bmax, &points[0][0]);
    for (Point& point : points) dtVmin(params.bmin, &point[0]), dtVmax(params.bmax, &point[0]);
    params.cs = params.ch = dtVdist(params.bmin, params.bmax) / 65000;
    Polygon vertices, table;
    for (Point& point : points)
        for (int axis = 0; axis < 3; axis++)
            vertices.push_back(std::lround((point[axis] - params.bmin[axis]) / params.cs));

    std::map<std::pair<int, int>, int> owners;
    for (size_t index = 0; index < polygons.size(); index++)
        for (size_t i = 0, n = polygons[index].size(); i < n; i++)
            owners[{polygons[index][i], polygons[index][(i + 1) % n]}] = index;
    for (Polygon& polygon : polygons) {
        size_t row = table.size();
        table.resize(row + 2 * CORNERS, NONE);
        for (size_t i = 0, n = polygon.size(); i < n; i++) {
            auto across = owners.find({polygon[(i + 1) % n], polygon[i]});
            table[row + i] = polygon[i];
            table[row + CORNERS + i] = across == owners.end() ? NONE : across->second;
        }
    }
    Polygon flags(polygons.size(), 1);
    std::vector<unsigned char> areas(polygons.size());
    params.verts = vertices.data(), params.vertCount = points.size();
    params.polys = table.data(), params.polyCount = polygons.size(), params.nvp = CORNERS;
    params.polyFlags = flags.data(), params.polyAreas = areas.data();
    params.walkableRadius = radius, params.walkableHeight = 1.8f, params.walkableClimb = 0.5f;
    params.buildBvTree = true;
    std::cerr << "  (Detour has " << polygons.size() << " polygons)\n";
    unsigned char* data;
    int size;
    return dtCreateNavMeshData(&params, &data, &size) && dtStatusSucceed(mesh.init(data, size, DT_TILE_FREE_DATA));
}

struct Search {
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef way[LONGEST_PATH], goal;
    Point from, to;
    int count;

    bool find(const Point& start, const Point& end) {
        dtPolyRef first;
        query.findNearestPoly(&start[0], REACH, &filter, &first, &from[0]);
        query.findNearestPoly(&end[0], REACH, &filter, &goal, &to[0]);
        dtStatus status = query.findPath(first, goal, &from[0], &to[0], &filter, way, &count, LONGEST_PATH);
        return dtStatusSucceed(status) && way[count - 1] == goal;
    }
};

static void paths(Search& search, const std::vector<Point>& ends) {
    std::vector<float> lengths, corners(3 * LONGEST_PATH);
    auto start = Clock::now();
    for (size_t i = 0; i < ends.size(); i += 2) {
        int count = 0;
        if (search.find(ends[i], ends[i + 1]))
            search.query.findStraightPath(&search.from[0], &search.to[0], search.way, search.count, corners.data(),
                                          nullptr, nullptr, &count, LONGEST_PATH);
        lengths.push_back(count > 0 ? 0 : -1);
        for (int k = 1; k < count; k++) lengths.back() += dtVdist2D(&corners[3 * k - 3], &corners[3 * k]);
    }
    double time = milliseconds_since(start);
    const char* comma = "[[";
    for (float length : lengths) {
        std::cout << std::exchange(comma, ",");
        length < 0 ? std::cout << "null" : std::cout << length;
    }
    std::cout << "]," << time << "]\n";
}

static void walk(dtNavMesh& mesh, Search& search, const std::vector<Point>& ends, float radius, int ticks) {
    float dt, speed;
    std::cin >> dt >> speed;
    dtCrowd crowd;
    crowd.init(ends.size() / 2, radius, &mesh);
    // As in Recast's own demo.
    dtCrowdAgentParams body{};
    body.radius = radius, body.height = 1.8f, body.maxSpeed = speed, body.maxAcceleration = 8;
    body.collisionQueryRange = 12 * radius, body.pathOptimizationRange = 30 * radius;
    body.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;
    for (size_t i = 0; i < ends.size(); i += 2) {
        dtCrowdAgent& agent = *crowd.getEditableAgent(crowd.addAgent(&ends[i][0], &body));
        if (!search.find(ends[i], ends[i + 1])) continue;
        // Its own queue would keep most of so many agents waiting, so each is handed its path.
        agent.corridor.setCorridor(&search.to[0], search.way, std::min(search.count, LONGEST_CORRIDOR));
        agent.targetState = DT_CROWDAGENT_TARGET_VALID, agent.targetRef = search.goal;
        dtVcopy(agent.targetPos, &search.to[0]);
    }
    for (int tick = 0; tick < ticks; tick++) {
        auto start = Clock::now();
        crowd.update(dt, nullptr);
        std::cout << (tick == 0 ? "[[" : ",") << milliseconds_since(start);
    }
    for (int i = 0; i < crowd.getAgentCount(); i++) {
        const float* at = crowd.getAgent(i)->npos;
        std::cout << (i == 0 ? "],[[" : ",[") << at[0] << "," << at[1] << "," << at[2] << "]";
    }
    std::cout << "]]\n";
}

int main() {
    float radius;
    std::cin >> radius;
    dtNavMesh mesh;
    Search search;
    if (!read_mesh(mesh, radius) || dtStatusFailed(search.query.init(&mesh, 65535))) return 1;
    std::vector<Point> ends = read_points();
    int ticks = read_count();
    ticks == 0 ? paths(search, ends) : walk(mesh, search, ends, radius, ticks);
}
